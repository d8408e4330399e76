// The sizes of an Attention node's operands, checked against one another.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// The mask can be broadcast to the scores of queries of [batch, heads, length, depth], whatever the keys.
constexpr bool has_rows_for(const Dims& mask, const Dims& q) {
    bool fits = mask.size() <= 4;
    for (int back = 2; fits && back <= mask.size(); ++back) {
        fits = mask[mask.size() - back] == 1 || !differ(mask[mask.size() - back], q[4 - back]);
    }
    return fits;
}

struct AttentionShapes {
    enum Input : uint8_t { Q, K, V, Mask, PastKey, PastValue, Lengths };

    // Each is [batch, heads, length, head size]. Those of K and V leave out the past.
    Dims q;
    Dims k;
    Dims v;
    Dim past = 0;

    constexpr Dim keys() const { return past + k[2]; }
    constexpr Dims scores() const { return {q[0], q[1], q[2], keys()}; }

    ONNXLITE_COLD constexpr bool read(const NodeContext& context) {
        if (!split_heads(context, Q, "q_num_heads", q) || !split_heads(context, K, "kv_num_heads", k) ||
            !split_heads(context, V, "kv_num_heads", v)) {
            return false;
        }
        if (differ(q[0], k[0]) || differ(q[3], k[3]) || differ(k[0], v[0]) || differ(k[1], v[1]) ||
            differ(k[2], v[2]) || k[1] == 0 || differ(q[1] % k[1], 0)) {
            return context.fail("queries of shape ", q, ", keys of shape ", k, " and values of shape ", v,
                                " do not fit together");
        }
        const TensorInfo& lengths = context.input(Lengths);
        if (context.has_input(Lengths) && differ(lengths.count(), q[0])) {
            return context.fail("nonpad_kv_seqlen of shape ", lengths.dims, " needs a length for each of ", q[0],
                                " batches");
        }
        return read_past(context) && check_mask(context);
    }

private:
    ONNXLITE_COLD static constexpr bool split_heads(const NodeContext& context, int index, std::string_view attribute,
                                                    Dims& dims) {
        dims = context.input(index).dims;
        if (dims.size() != context.input(Q).rank() || dims.size() < 3 || dims.size() > 4) {
            return context.fail("Q, K and V must all have 3 or all have 4 dimensions, but one has the shape ", dims);
        }
        if (dims.size() == 4) {
            return true;
        }
        const int64_t heads = context.attributes().integer(attribute);
        if (heads < 1 || heads > max_elements || differ(dims[2] % heads, 0)) {
            return context.fail(attribute, " is ", heads, ", which does not divide an input of shape ", dims);
        }
        dims = {dims[0], heads, dims[1], dims[2] / heads};
        return true;
    }

    ONNXLITE_COLD constexpr bool read_past(const NodeContext& context) {
        if (!context.has_input(PastKey) && !context.has_input(PastValue)) {
            return true;
        }
        if (!context.has_input(PastKey) || !context.has_input(PastValue) || context.has_input(Lengths)) {
            return context.invalid("past_key and past_value must be given together, and without nonpad_kv_seqlen");
        }
        for (const int index : {PastKey, PastValue}) {
            const Dims& given = context.input(index).dims;
            const Dims& fresh = index == PastKey ? k : v;
            if (given.size() != 4 || differ(given[0], fresh[0]) || differ(given[1], fresh[1]) ||
                differ(given[2], context.input(PastKey).dims[2]) || differ(given[3], fresh[3])) {
                return context.fail("a past of shape ", given, " cannot be continued by the shape ", fresh);
            }
            past = given[2];
        }
        return true;
    }

    /// A mask may end before the keys do.
    ONNXLITE_COLD constexpr bool check_mask(const NodeContext& context) const {
        const Dims& mask = context.input(Mask).dims;
        bool fits = has_rows_for(mask, q);
        if (!mask.empty() && mask.back().is_known() && keys().is_known()) {
            fits = fits && (mask.back() == 1 || mask.back().value() <= keys().value());
        }
        return fits || context.fail("attn_mask of shape ", mask, " cannot be broadcast to ", scores());
    }
};

}  // namespace onnxlite::detail
