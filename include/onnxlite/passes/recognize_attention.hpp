// Recognises MatMul(Softmax(masks(softcap(scale MatMul(Q, K')))), V), where nothing else reads the scores.
#pragma once

#include "onnxlite/ops/attention/fused_attention.hpp"
#include "onnxlite/passes/attention_operands.hpp"
#include "onnxlite/passes/merge_batch_axes.hpp"

namespace onnxlite::detail {

/// What lies between the first product and the Softmax.
struct AttentionScores {
    const Node* product = nullptr;
    double scale = 1;
    double softcap = 0;
    Vector<ValueId> masks;  ///< In the order in which they apply.
    InlineVector<FusedAttention::Mask, most_attention_masks> meanings;

    /// Changes nothing unless it succeeds.
    constexpr bool read(const Rewriter& rewriter, ValueId id, int masks_left = most_attention_masks) {
        const Node* node = rewriter.producer(id);
        if (node == nullptr || rewriter.readers(id) != 1) {
            return false;
        }
        if (!node->is("Add") && !node->is("Where")) {
            return read_product(rewriter, id);
        }
        for (int side = 0; masks_left > 0 && side < 2; ++side) {
            if (node->is("Add")
                    ? read_mask(rewriter, node->input(side), node->input(1 - side), MaskKind::Add, 0, masks_left)
                    : read_where(rewriter, *node, side, masks_left)) {
                return true;
            }
        }
        return false;
    }

private:
    constexpr bool read_product(const Rewriter& rewriter, ValueId id) {
        double factor = 1;
        double cap = 0;
        while (id != none && rewriter.readers(id) == 1) {
            product = rewriter.producer(id, "MatMul");
            if (product != nullptr) {
                scale = factor;
                softcap = cap;
                return true;
            }
            // cap tanh(x) is cap tanh(cap x / cap), so the factor goes on as it is.
            const Node* tanh = cap == 0 ? rewriter.producer(id, "Tanh") : nullptr;
            cap = tanh != nullptr ? factor : cap;
            id = tanh != nullptr ? tanh->input(0) : before_scaling(rewriter, id, factor);
        }
        return false;
    }

    constexpr bool read_where(const Rewriter& rewriter, const Node& node, int side, int masks_left) {
        const std::optional<float> fill = known_float(rewriter, node.input(2 - side));
        const MaskKind kind = side == 0 ? MaskKind::FillWhereFalse : MaskKind::FillWhereTrue;
        return fill && read_mask(rewriter, node.input(1 + side), node.input(0), kind, *fill, masks_left);
    }

    constexpr bool read_mask(const Rewriter& rewriter, ValueId scores, ValueId mask, MaskKind kind, float fill,
                             int masks_left) {
        if (!read(rewriter, scores, masks_left - 1)) {
            return false;
        }
        masks.push_back(mask);
        meanings.push_back({kind, fill});
        return true;
    }
};

/// The x of Where(IsNaN(x), 0, x), if nothing else reads it.
constexpr ValueId before_nan_guard(const Rewriter& rewriter, ValueId id) {
    const Node* where = rewriter.producer(id, "Where");
    const Node* test = where != nullptr ? rewriter.sole_producer(where->input(0), "IsNaN") : nullptr;
    const bool is_guard = test != nullptr && test->input(0) == where->input(2) &&
                          rewriter.scalar(where->input(1)) == 0.0 && rewriter.readers(where->input(2)) == 2;
    return is_guard ? where->input(2) : none;
}

/// `operands` are Q, the transpose of K, and V.
ONNXLITE_COLD constexpr ValueId add_fused_attention(Rewriter& rewriter, const Vector<ValueId>& operands,
                                                    AttentionScores& scores, bool zeroes_nan) {
    AttentionOperand q(rewriter, operands[0]);
    AttentionOperand k(rewriter, operands[1]);
    AttentionOperand v(rewriter, operands[2]);
    const Shape identity = q.perm;
    k.perm = swap_last_two(k.perm);
    q.look_back(rewriter, &scores.scale, true);
    k.look_back(rewriter, &scores.scale, false);
    v.look_back(rewriter, nullptr, false);
    Vector<ValueId> inputs{q.value, k.value, v.value};
    for (const ValueId mask : scores.masks) {
        inputs.push_back(mask);
    }
    const FusedAttention::Spec spec{.operands = {{q.perm}, {k.perm, k.repeat}, {v.perm, v.repeat}},
                                    .y_perm = identity,
                                    .scale = static_cast<float>(scores.scale),
                                    .softcap = static_cast<float>(scores.softcap),
                                    .masks = scores.meanings,
                                    .zeroes_nan = zeroes_nan};
    return rewriter.add<FusedAttention>(std::move(inputs), spec);
}

/// Of rank 5, with two axes for the batch, which all three operands have in full.
ONNXLITE_COLD constexpr bool fuse_windowed_attention(Rewriter& rewriter, Vector<ValueId> operands,
                                                     AttentionScores& scores, bool zeroes_nan) {
    BatchMerger merger(rewriter, rewriter.input().dims);
    bool fits = true;
    for (const ValueId operand : operands) {
        fits = fits && merger.has_both(rewriter.info(operand)) && merger.can_merge(operand);
    }
    for (const ValueId mask : scores.masks) {
        fits = fits && merger.can_merge(mask);
    }
    if (!fits) {
        return false;
    }
    for (Vector<ValueId>* values : {&operands, &scores.masks}) {
        for (ValueId& value : *values) {
            value = merger.merge(value);
        }
    }
    const ValueId y = add_fused_attention(rewriter, operands, scores, zeroes_nan);
    return rewriter.replace(rewriter.out(), merger.split(y, rewriter.in(1)));
}

ONNXLITE_COLD constexpr bool recognize_attention(Rewriter& rewriter) {
    if (!rewriter.node().is("MatMul") || rewriter.input().type != DataType::Float ||
        rewriter.readers(rewriter.in()) != 1) {
        return false;
    }
    const ValueId guarded = before_nan_guard(rewriter, rewriter.in());
    const Node* softmax = rewriter.producer(guarded != none ? guarded : rewriter.in(), "Softmax");
    const int rank = rewriter.input().rank();
    if (softmax == nullptr || rank < 2 || rank > 5 || !rewriter.has("onnxlite.FusedAttention")) {
        return false;
    }
    const int64_t axis = softmax->attributes.integer("axis", softmax->version < 13 ? 1 : -1);
    AttentionScores scores;
    if ((axis != -1 && axis != rank - 1) || !scores.read(rewriter, softmax->input(0))) {
        return false;
    }
    const Vector<ValueId> operands{scores.product->input(0), scores.product->input(1), rewriter.in(1)};
    for (const ValueId operand : operands) {
        if (rewriter.info(operand).rank() != rank) {
            return false;
        }
    }
    // With one key, a mask could make more of them.
    if (rewriter.info(operands[1]).dims.back() == 1) {
        return false;
    }
    const bool zeroes_nan = guarded != none;
    return rank == 5 ? fuse_windowed_attention(rewriter, operands, scores, zeroes_nan)
                     : rewriter.replace(rewriter.out(), add_fused_attention(rewriter, operands, scores, zeroes_nan));
}

/// The Transpose that brings the heads together again.
ONNXLITE_COLD constexpr bool merge_attention_heads(Rewriter& rewriter) {
    const Node* attention =
        rewriter.node().is("Transpose") ? rewriter.sole_producer(rewriter.in(), "onnxlite.FusedAttention") : nullptr;
    if (attention == nullptr) {
        return false;
    }
    FusedAttention::Spec spec = attention->spec_as<FusedAttention::Spec>();
    Shape perm = ops::Transpose::permutation(rewriter.attributes(), rewriter.input().rank());
    for (int64_t& axis : perm) {
        axis = spec.y_perm[axis];
    }
    spec.y_perm = perm;
    return perm.back() == perm.rank() - 1 && rewriter.replace_like(*attention, attention->inputs, spec);
}

}  // namespace onnxlite::detail
