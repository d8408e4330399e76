// Looks back from an operand of an attention through what the fused kernel does by itself: scalings, Transposes, and
// the repetition of grouped heads.
#pragma once

#include "onnxlite/passes/epilogue_steps.hpp"
#include "onnxlite/passes/simplify_transposes.hpp"

namespace onnxlite::detail {

/// If the value is another one times or divided by a number, multiplies `scale` by that and returns the other one.
constexpr ValueId before_scaling(const Rewriter& rewriter, ValueId id, double& scale) {
    const Node* node = rewriter.producer(id);
    const int sides = node == nullptr ? 0 : (node->is("Mul") ? 2 : (node->is("Div") ? 1 : 0));
    for (int side = 0; side < sides; ++side) {
        const double number = rewriter.scalar(node->input(1 - side)).value_or(0);
        if (number > 1e-9 && number < 1e9 && rewriter.info(node->input(side)).rank() == rewriter.info(id).rank()) {
            const double product = node->is("Mul") ? scale * number : scale / number;
            if (product > 1e-9 && product < 1e9) {
                scale = product;
                return node->input(side);
            }
        }
    }
    return none;
}

/// `value`, transposed by `perm` to [..., row, column], with each head `repeat` times.
struct AttentionOperand {
    ValueId value = none;
    Shape perm;
    int64_t repeat = 1;

    constexpr AttentionOperand(const Rewriter& rewriter, ValueId id) : value(id) {
        for (int axis = 0; axis < rewriter.info(id).rank(); ++axis) {
            perm.push_back(axis);
        }
    }

    /// `scale` is null if scalings must stay. Queries keep their columns last, and have no groups.
    ONNXLITE_COLD constexpr void look_back(Rewriter& rewriter, double* scale, bool is_query) {
        bool has_moved = true;
        while (has_moved) {
            const ValueId unscaled = scale != nullptr ? before_scaling(rewriter, value, *scale) : none;
            value = unscaled != none ? unscaled : value;
            has_moved = unscaled != none || pass_transpose(rewriter, is_query) ||
                        (!is_query && (pass_flattened_transpose(rewriter) || pass_repetition(rewriter)));
        }
    }

private:
    static constexpr ValueId before_reshape(const Rewriter& rewriter, ValueId id) {
        const Node* node = rewriter.producer(id);
        return node != nullptr && node->kind != 0 && node->op->schema->reshapes ? node->input(0) : none;
    }

    ONNXLITE_COLD constexpr bool move_to(ValueId source, const Shape& step, bool is_query) {
        Shape moved = perm;
        for (int64_t& axis : moved) {
            axis = step[axis];
        }
        const int last = perm.rank() - 1;
        if (moved[last] != last && (is_query || moved[last - 1] != last)) {
            return false;
        }
        value = source;
        perm = moved;
        return true;
    }

    constexpr bool pass_transpose(const Rewriter& rewriter, bool is_query) {
        const Node* node = rewriter.producer(value, "Transpose");
        return node != nullptr &&
               move_to(node->input(0), ops::Transpose::permutation(node->attributes, perm.rank()), is_query);
    }

    /// The leading axes are merged, the last two exchanged, and the leading ones split again.
    constexpr bool pass_flattened_transpose(const Rewriter& rewriter) {
        const ValueId flat = before_matrix_transpose(rewriter, before_reshape(rewriter, value));
        const ValueId source = before_reshape(rewriter, flat);
        const Dims& dims = rewriter.info(source).dims;
        const Dims& flat_dims = rewriter.info(flat).dims;
        if (source == none || swap_last_two(dims) != rewriter.info(value).dims || dims.back() != flat_dims.back() ||
            dims[dims.size() - 2] != flat_dims[flat_dims.size() - 2]) {
            return false;
        }
        return move_to(source, swap_last_two(AttentionOperand(rewriter, source).perm), false);
    }

    /// A new axis after the heads is expanded, and then merged with them.
    constexpr bool pass_repetition(Rewriter& rewriter) {
        const Node* node = rewriter.producer(before_reshape(rewriter, value));
        if (node == nullptr || (!node->is("Expand") && !node->is("Tile")) || perm.rank() < 3 || repeat != 1) {
            return false;
        }
        const int64_t head_axis = perm[perm.rank() - 3];
        const Dims& narrow = rewriter.info(node->input(0)).dims;
        const Dims& wide = rewriter.info(node->output()).dims;
        if (narrow.size() != perm.rank() + 1 || wide.size() != narrow.size() || narrow[head_axis + 1] != 1 ||
            !wide[head_axis + 1].is_known() || wide[head_axis + 1] == 0) {
            return false;
        }
        Dims single;
        int unproven = 0;
        for (int axis = 0; axis < perm.rank(); ++axis) {
            const int from = axis <= head_axis ? axis : axis + 1;
            const Dim merged = axis == head_axis ? wide[from] * wide[from + 1] : wide[from];
            const Dim actual = rewriter.info(value).dims[axis];
            // A reshape keeps the number of elements, so one size follows from the others.
            unproven += narrow[from] != wide[from] ? 2 : (merged != actual ? 1 : 0);
            single.push_back(narrow[from]);
        }
        const ValueId source = before_reshape(rewriter, node->input(0));
        const bool is_source = source != none && rewriter.info(source).dims == single;
        if (unproven > 1 || (!is_source && !rewriter.has("Squeeze"))) {
            return false;
        }
        repeat = wide[head_axis + 1].value();
        value = is_source ? source : rewriter.add("Squeeze", {node->input(0), rewriter.ints({head_axis + 1})});
        return true;
    }
};

}  // namespace onnxlite::detail
