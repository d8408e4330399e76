// What ONNX Runtime's Attention, QAttention and MultiHeadAttention share: their masks, and the step to ONNX's
// Attention.
#pragma once

#include "onnxlite/ops/attention/attention.hpp"
#include "onnxlite/ops/transformers/expansion.hpp"

namespace onnxlite::detail {

class MaskedAttentionExpansion : public TransformerExpansion {
public:
    using TransformerExpansion::TransformerExpansion;
    using Companions = OpSet<TransformerCompanions, ops::Attention>;

protected:
    /// The queries have their heads merged. The keys and values may have them split, and a past always has.
    struct Operands {
        ValueId query = none;
        ValueId key = none;
        ValueId value = none;
        ValueId past_key = none;
        ValueId past_value = none;
        int mask = none;  ///< The index of that input.
        ValueId bias = none;
    };

    /// Returns the first `outputs` of the result, the present key, the present value and the masked scores.
    ONNXLITE_COLD constexpr Vector<ValueId> attend(const Operands& in, int outputs) const {
        const int64_t heads = integer("num_heads");
        const bool is_split = r.info(in.key).rank() == 4;
        Attributes attributes;
        if (!is_split) {
            attributes = {{"q_num_heads", heads}, {"kv_num_heads", heads}};
        }
        if (r.attributes().real("scale") != 0) {
            pass_on("scale", attributes);
        }
        if (outputs > 3) {
            attributes.set({"qk_matmul_output_mode", static_cast<int>(ScoreStage::Masked)});
        }
        const ValueId past = in.past_key != none ? size(in.past_key, 2) : whole(0);
        const ValueId keys = sum(past, size(in.key, -2));
        ValueId mask = sum(r.has_input(in.mask) ? padding(in, keys) : none, in.bias);
        if (r.attributes().flag("unidirectional")) {
            // The scores show a hidden key as the lowest number, where ONNX has an infinity.
            if (dim(in.query, 1) == dim(in.key, -2) && outputs <= 3) {
                attributes.set({"is_causal", 1});
            } else {
                mask = hide_later_keys(in, mask, past, keys);
            }
        }
        if (mask != none) {
            // ONNX would accept a mask that is too short, and hide the other keys.
            mask = apply("Expand", mask, keys);
        }
        const ValueId query = is_split ? split_heads(in.query, heads) : in.query;
        Vector<ValueId> results = r.add_with_outputs(
            "Attention", {query, in.key, in.value, mask, in.past_key, in.past_value}, std::move(attributes), outputs);
        results[0] = is_split ? merge_heads(results[0]) : results[0];
        return results;
    }

    ONNXLITE_COLD constexpr bool check_mask(int index) const {
        const Dim batch = dim(r.in(), 0);
        const Dim count = r.input(index).count();
        if (r.input(index).rank() == 1 && differ(count, batch) && differ(count, batch * 2) &&
            differ(count, batch * 3 + 2)) {
            return r.fail("its input ", name_of(index), " has ", count, " positions for a batch of ", batch);
        }
        return has_rank(index, 1, 3);
    }

private:
    constexpr ValueId real(const Operands& in, double number) const { return r.number(r.info(in.query).type, number); }

    /// What the mask adds to the scores. Since that is finite, a query whose keys are all hidden sees them all.
    ONNXLITE_COLD constexpr ValueId padding(const Operands& in, ValueId keys) const {
        const int rank = r.input(in.mask).rank();
        ValueId visible =
            rank == 1 ? between_positions(in, keys) : apply("Less", r.number(DataType::Int32, 0), r.in(in.mask));
        visible = rank == 3 ? unsqueeze(visible, {1}) : unsqueeze(visible, {1, 2});
        const auto filter = static_cast<double>(r.attributes().real("mask_filter_value", -10000));
        return where(visible, real(in, 0), real(in, filter));
    }

    /// The mask has where each sequence ends. If it has twice as many numbers, the rest say where they start.
    ONNXLITE_COLD constexpr ValueId between_positions(const Operands& in, ValueId keys) const {
        const ValueId given = list(in.mask);
        const ValueId positions = range(keys);
        if (r.input(in.mask).count() == dim(in.query, 0)) {
            return apply("Less", positions, unsqueeze(given, {1}));
        }
        const ValueId batch = size(in.query, 0);
        const ValueId twice = sum(batch, batch);
        const ValueId ends = gather(given, range(batch));
        const ValueId has_starts = apply("Equal", size(given, 0), twice);
        const ValueId starts = where(has_starts, slice(concat({given, ends}), 0, batch, twice), whole(0));
        return apply("And", apply("LessOrEqual", unsqueeze(starts, {1}), positions),
                     apply("Less", positions, unsqueeze(ends, {1})));
    }

    /// The last query sees every key, however many are new.
    ONNXLITE_COLD constexpr ValueId hide_later_keys(const Operands& in, ValueId mask, ValueId past,
                                                    ValueId keys) const {
        const ValueId queries = size(in.query, 1);
        const ValueId rows = unsqueeze(range(queries), {1});
        const ValueId is_last = apply("Equal", sum(rows, whole(1)), queries);
        const ValueId visible = apply("Or", is_last, apply("LessOrEqual", range(keys), sum(past, rows)));
        const auto lowest = static_cast<double>(std::numeric_limits<float>::lowest());
        return where(visible, mask != none ? mask : real(in, 0), real(in, lowest));
    }
};

}  // namespace onnxlite::detail
