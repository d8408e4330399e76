// Turns float MatMuls and Gemms into Linear nodes, which then absorb a bias, activations and a residual.
#pragma once

#include "onnxlite/backends/cpu/product/linear.hpp"
#include "onnxlite/ops/shape/transpose.hpp"
#include "onnxlite/passes/epilogue_steps.hpp"

namespace onnxlite::detail {

/// The input of a Transpose that exchanges the last two axes and no others, or `none`.
constexpr ValueId before_matrix_transpose(const Rewriter& rewriter, ValueId id) {
    const Node* node = rewriter.producer(id, "Transpose");
    const int rank = rewriter.info(id).rank();
    if (node == nullptr || rank < 2) {
        return none;
    }
    const Shape perm = swap_last_two(ops::Transpose::permutation(node->attributes, rank));
    for (int axis = 0; axis < rank; ++axis) {
        if (perm[axis] != axis) {
            return none;
        }
    }
    return node->input(0);
}

/// One number for each column of `y`, which adding it leaves in its shape.
constexpr bool is_column_bias(const TensorInfo& bias, const TensorInfo& y) {
    return bias.is_concrete() && bias.rank() >= 1 && bias.rank() <= y.rank() && bias.dims.back() == y.dims.back() &&
           bias.count() == y.dims.back();
}

ONNXLITE_COLD constexpr bool is_plain_layer(const Rewriter& rewriter) {
    const Attributes& attributes = rewriter.attributes();
    return !attributes.flag("transA") && attributes.real("alpha", 1) == 1 && rewriter.input(0).rank() == 2 &&
           rewriter.input(1).rank() == 2 &&
           (!rewriter.has_input(2) ||
            (attributes.real("beta", 1) == 1 && is_column_bias(rewriter.input(2), rewriter.info(rewriter.out()))));
}

/// Weights that only ever meet a few rows stay where they lie, which costs neither time at load nor memory.
constexpr bool repays_packing(const Rewriter& rewriter, ValueId weights) {
    const TensorInfo& b = rewriter.info(weights);
    const Dim rows = rewriter.input(0).count(0, rewriter.input(0).rank() - 1);
    return rewriter.options().prepare_weights && rewriter.is_constant(weights) && b.rank() == 2 && b.count() != 0 &&
           rewriter.info(rewriter.out()).dims.back() != 1 && (!rows.is_known() || rows.value() > most_streamed_rows) &&
           rewriter.has("onnxlite.PackWeights");
}

ONNXLITE_COLD constexpr bool make_linear(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (!node.is("MatMul") && !node.is("Gemm")) {
        return false;
    }
    if (rewriter.input().type != DataType::Float || rewriter.input(0).rank() < 1 || rewriter.input(1).rank() < 2 ||
        (node.is("Gemm") && !is_plain_layer(rewriter)) || !rewriter.has("onnxlite.Linear")) {
        return false;
    }
    const ValueId stored = before_matrix_transpose(rewriter, rewriter.in(1));
    // In firmware the plain operators are the smaller code.
    if (stored == none && !rewriter.options().prepare_weights) {
        return false;
    }
    ValueId b = stored != none ? stored : rewriter.in(1);
    Attributes attributes{{"transposed", node.attributes.flag("transB") != (stored != none)}};
    if (repays_packing(rewriter, b)) {
        b = rewriter.add("onnxlite.PackWeights", {b}, attributes);
        attributes = {{"packed_columns", rewriter.info(rewriter.out()).dims.back().value()}};
    }
    const ValueId y = rewriter.add("onnxlite.Linear", {rewriter.in(0), b, rewriter.in(2), none}, std::move(attributes));
    return rewriter.replace(rewriter.out(), y);
}

/// Replaces the rewriter's node by a Linear with further steps, and perhaps with another input at `index`.
ONNXLITE_COLD constexpr bool extend_linear(Rewriter& rewriter, const Node& linear, const Epilogue& steps,
                                           int index = none, ValueId input = none) {
    Epilogue epilogue = get_epilogue(linear.attributes);
    if (!append_steps(epilogue, steps)) {
        return false;
    }
    Attributes attributes = linear.attributes;
    set_epilogue(attributes, epilogue);
    Vector<ValueId> inputs = linear.inputs;
    if (index != none) {
        inputs[index] = input;
    }
    return rewriter.replace(rewriter.out(), rewriter.add("onnxlite.Linear", std::move(inputs), std::move(attributes)));
}

/// Sizes that are not known may turn out to broadcast, which Linear copes with. Those that are known must not.
constexpr bool can_be_residual(const Rewriter& rewriter, const Node& linear, const TensorInfo& residual) {
    const TensorInfo& y = rewriter.info(linear.output());
    const bool is_one_matrix = linear.attributes.has("packed_columns") || rewriter.info(linear.input(1)).rank() == 2;
    if (linear.input(3) != none || !is_one_matrix || residual.rank() != y.rank() ||
        residual.dims.back() != y.dims.back()) {
        return false;
    }
    for (int axis = 0; axis < y.rank(); ++axis) {
        if (differ(y.dims[axis], residual.dims[axis])) {
            return false;
        }
    }
    return true;
}

ONNXLITE_COLD constexpr bool absorb_into_linear(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    for (int side = 0; side < 2 && side < node.input_count(); ++side) {
        const Node* linear = rewriter.sole_producer(rewriter.in(side), "onnxlite.Linear");
        if (linear == nullptr) {
            continue;
        }
        if (const EpilogueMatch match = match_epilogue(rewriter, node); match.input == rewriter.in(side)) {
            return extend_linear(rewriter, *linear, match.steps);
        }
        const ValueId other = rewriter.in(1 - side);
        const bool is_bare = linear->input(2) == none && linear->attributes.ints("epilogue_ops").empty();
        if (node.is("Add") && is_bare && is_column_bias(rewriter.info(other), rewriter.input(side))) {
            return extend_linear(rewriter, *linear, {}, 2, other);
        }
        if ((node.is("Add") || node.is("Mul")) && can_be_residual(rewriter, *linear, rewriter.info(other))) {
            const EpilogueOp op = node.is("Add") ? EpilogueOp::AddResidual : EpilogueOp::MulResidual;
            return extend_linear(rewriter, *linear, one_step({op}), 3, other);
        }
    }
    return false;
}

}  // namespace onnxlite::detail
