// Removes nodes that give back their input bit for bit, and shortens chains of reshapes.
#pragma once

#include "onnxlite/passes/simplify_transposes.hpp"

namespace onnxlite::detail {

/// Provably so on every run.
constexpr bool has_same_shape_as_output(const Rewriter& rewriter, ValueId id) {
    const TensorInfo& given = rewriter.info(id);
    const TensorInfo& result = rewriter.info(rewriter.out());
    return given.ranked && result.ranked && given.type == result.type && given.dims == result.dims;
}

/// Every element is known, and has these bits as inference carries it.
constexpr bool holds_only(const TensorInfo& info, Dim wanted) {
    for (const Dim value : info.values) {
        if (value != wanted) {
            return false;
        }
    }
    return info.has_values;
}

/// Reshape, Flatten, Squeeze and Unsqueeze cost nothing to run, but hide their neighbours from other rules.
ONNXLITE_COLD constexpr bool merge_reshapes(Rewriter& rewriter) {
    if (!rewriter.node().op->schema->reshapes) {
        return false;
    }
    if (has_same_shape_as_output(rewriter, rewriter.in())) {
        return rewriter.replace(rewriter.out(), rewriter.in());
    }
    const Node* first = rewriter.producer(rewriter.in());
    if (first == nullptr || first->kind == 0 || !first->op->schema->reshapes) {
        return false;
    }
    if (has_same_shape_as_output(rewriter, first->input(0))) {
        return rewriter.replace(rewriter.out(), first->input(0));
    }
    const TensorInfo& result = rewriter.info(rewriter.out());
    if (!result.is_concrete() || result.count() == 0 || !rewriter.has("Reshape")) {
        return false;
    }
    const ValueId shape = rewriter.ints(result.shape());
    return rewriter.replace(rewriter.out(), rewriter.add("Reshape", {first->input(0), shape}));
}

ONNXLITE_COLD constexpr bool remove_idle_move(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    bool is_idle = (node.is("Expand") && rewriter.input(1).has_values) || node.is("Tile") || node.is("Cast") ||
                   node.is("CenterCropPad");
    if (node.is("Slice")) {
        is_idle = !rewriter.has_input(4) || holds_only(rewriter.input(4), 1);
    } else if (node.is("Pad")) {
        is_idle = holds_only(rewriter.input(1), 0);
    } else if (node.is("Concat") || node.is("Split")) {
        is_idle = node.is("Concat") ? node.input_count() == 1 : node.output_count() == 1;
    }
    return is_idle && has_same_shape_as_output(rewriter, rewriter.in()) &&
           rewriter.replace(rewriter.out(), rewriter.in());
}

/// x * 1, x / 1, x ^ 1, x - 0 and x + 0. Adding a real 0 is not exact, since it turns -0 into 0; adding -0 is.
ONNXLITE_COLD constexpr bool remove_idle_arithmetic(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const Schema& schema = *node.op->schema;
    for (int kept = 0; schema.neutral >= 0 && kept < (schema.commutative ? 2 : 1); ++kept) {
        const TensorInfo& other = rewriter.input(1 - kept);
        const Dim wanted =
            is_real(other.type) ? Dim::from_real(node.is("Add") ? -0.0 : schema.neutral) : Dim(schema.neutral);
        if (holds_only(other, wanted) && has_same_shape_as_output(rewriter, rewriter.in(kept))) {
            return rewriter.replace(rewriter.out(), rewriter.in(kept));
        }
    }
    return false;
}

}  // namespace onnxlite::detail
