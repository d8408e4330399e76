// The schema and the inference of onnxlite.CachedGroupAttention.
#pragma once

#include "onnxlite/backends/cpu/cache/cached_attention.hpp"

namespace onnxlite::detail {

/// Copies one number, which planning then does not know. Its readers need no new plan when it changes.
struct HideLength {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "HideLength",
        .inputs = "length:int32",
        .outputs = "hidden:int32",
        .family = OpFamily::Movement,
    };

    struct Params {};

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        return true;
    }

    template <class = void>
    static void run(const Params&, const RunContext& context) {
        copy_bytes(context.output(), context.input(), context.output_view().size_bytes());
    }
};

/// It has the attributes of GroupQueryAttention, which has checked them, and the numbers of the two caches.
/// Its second output, their length, keeps it in a graph that wants only the state.
struct CachedGroupShapes {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "CachedGroupAttention",
        .inputs =
            "query:float key:float? value:float? seqlens_k:int32 total_sequence_length:int32 cos_cache:tensor? "
            "sin_cache:tensor? position_ids:int64? attention_bias:float? head_sink:float?",
        .outputs = "output:float length:int64",
        .random = true,
        .unaligned = 0b1100000,
        .family = OpFamily::Layer,
    };

    enum Input : uint8_t { Query, Key, Value, LastPositions, Total, Cos, Sin, Positions, Bias, Sink };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        Dims q;
        Dims k;
        Dims v;
        if (!read_heads(context, q, k, v) || !check_mask_rows(context, Bias, q) || !check_rotation(context, q, k[2])) {
            return false;
        }
        if (differ(context.input(LastPositions).count(), q[0]) || differ(context.input(Total).count(), 1) ||
            (context.has_input(Sink) && differ(context.input(Sink).count(), q[1]))) {
            return context.fail("it needs a seqlens_k for each of ", q[0],
                                " sequences, one total_sequence_length, and any head_sink for each head");
        }
        context.output(0).set_shape(Dims{q[0], q[2], q[1] * v[3]});
        context.output(1).set_rank(0);
        return true;
    }

protected:
    /// Each as [batch, heads, length, depth].
    ONNXLITE_COLD static constexpr bool read_heads(const NodeContext& context, Dims& q, Dims& k, Dims& v) {
        const int64_t heads = context.attributes().integer("num_heads");
        const int64_t cache_heads = context.attributes().integer("kv_num_heads");
        const auto split = [&](int index, int64_t own, Dims& dims) {
            const Dims& given = context.input(context.has_input(Key) ? index : Query).dims;
            const int64_t parts = context.has_input(Key) ? own : heads + 2 * cache_heads;
            if (given.size() != 3 || given[2] == 0 || differ(given[2] % parts, 0)) {
                return context.fail("an input of shape ", given, " cannot be split into ", parts, " heads");
            }
            dims = {given[0], own, given[1], given[2] / parts};
            return true;
        };
        if (!split(Query, heads, q) || !split(Key, cache_heads, k) || !split(Value, cache_heads, v)) {
            return false;
        }
        return !(differ(q[0], k[0]) || differ(q[3], k[3]) || differ(k[0], v[0]) || differ(k[2], v[2])) ||
               context.fail("queries of shape ", q, ", keys of shape ", k, " and values of shape ", v,
                            " do not fit together");
    }

private:
    ONNXLITE_COLD static constexpr bool check_rotation(const NodeContext& context, const Dims& q, Dim fresh) {
        if (!context.has_input(Cos)) {
            return true;
        }
        const auto exceeds = [](Dim a, Dim b) { return a.is_known() && b.is_known() && a.value() > b.value(); };
        const Dims& cos = context.input(Cos).dims;
        const Dims& sin = context.input(Sin).dims;
        if (cos.size() != 2 || sin.size() != 2 || differ(cos[0], sin[0]) || differ(cos[1], sin[1]) ||
            exceeds(cos[1], q[3] / 2)) {
            return context.fail("caches of the shapes ", cos, " and ", sin, " cannot rotate heads of ", q[3],
                                " elements");
        }
        const Dims& positions = context.input(Positions).dims;
        bool fits = positions.size() <= 2 && !exceeds(fresh, q[2]);
        for (int back = 1; fits && back <= positions.size(); ++back) {
            const Dim size = positions[positions.size() - back];
            fits = size == 1 || !differ(size, back == 1 ? q[2] : q[0]);
        }
        return fits || context.fail("the positions of ", fresh, " keys and of queries of shape ", q,
                                    " do not follow from position_ids of shape ", positions);
    }
};

}  // namespace onnxlite::detail
