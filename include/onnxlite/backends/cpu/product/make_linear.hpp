// Turns float MatMuls and Gemms into Linear nodes, which then absorb a bias, activations and a residual.
#pragma once

#include "onnxlite/backends/cpu/product/linear.hpp"
#include "onnxlite/passes/epilogue_steps.hpp"
#include "onnxlite/passes/simplify_transposes.hpp"

namespace onnxlite::detail {

/// One number for each column of `y`, which adding it leaves in its shape.
constexpr bool is_column_bias(const TensorInfo& bias, const TensorInfo& y) {
    return bias.is_concrete() && bias.rank() >= 1 && bias.rank() <= y.rank() && bias.dims.back() == y.dims.back() &&
           bias.count() == y.dims.back();
}

ONNXLITE_COLD constexpr bool is_plain_layer(const Rewriter& rewriter) {
    const Attributes& attributes = rewriter.attributes();
    return !attributes.flag("transA") && attributes.real("alpha", 1) == 1 && rewriter.input(1).rank() == 2 &&
           (!rewriter.has_input(2) ||
            (attributes.real("beta", 1) == 1 && is_column_bias(rewriter.input(2), rewriter.info(rewriter.out()))));
}

/// Weights that only ever meet a few rows stay where they lie, which costs neither time at load nor memory.
constexpr bool repays_packing(const Rewriter& rewriter, ValueId weights) {
    const TensorInfo& b = rewriter.info(weights);
    const Dim rows = rewriter.input(0).count(0, rewriter.input(0).rank() - 1);
    return rewriter.is_constant(weights) && b.rank() == 2 && b.count() != 0 &&
           rewriter.info(rewriter.out()).dims.back() != 1 && (!rows.is_known() || rows.value() > most_streamed_rows) &&
           rewriter.has("onnxlite.PackWeights");
}

ONNXLITE_COLD constexpr bool can_be_linear(const Rewriter& rewriter) {
    const Node& node = rewriter.node();
    return (node.is("MatMul") || (node.is("Gemm") && is_plain_layer(rewriter))) &&
           rewriter.input().type == DataType::Float && rewriter.input(0).rank() >= 1 && rewriter.input(1).rank() >= 2 &&
           rewriter.has("onnxlite.Linear");
}

/// A Transpose of B is left out. With `may_pack`, B is packed where that pays.
ONNXLITE_COLD constexpr bool replace_by_linear(Rewriter& rewriter, bool may_pack) {
    const ValueId stored = before_matrix_transpose(rewriter, rewriter.in(1));
    ValueId b = stored != none ? stored : rewriter.in(1);
    Linear::Spec spec{.is_transposed = rewriter.attributes().flag("transB") != (stored != none)};
    if (may_pack && repays_packing(rewriter, b)) {
        b = rewriter.add<PackWeights>({b}, {spec.is_transposed});
        spec = {.packed_columns = rewriter.info(rewriter.out()).dims.back().value()};
    }
    return rewriter.replace(rewriter.out(), rewriter.add<Linear>({rewriter.in(0), b, rewriter.in(2), none}, spec));
}

constexpr bool make_linear(Rewriter& rewriter) {
    return can_be_linear(rewriter) && replace_by_linear(rewriter, true);
}

/// Sizes that are not known may turn out to broadcast, which Linear copes with. Those that are known must not.
constexpr bool can_be_residual(const Rewriter& rewriter, const Node& linear, const TensorInfo& residual) {
    const TensorInfo& y = rewriter.info(linear.output());
    const bool is_one_matrix =
        linear.spec_as<Linear::Spec>().packed_columns > 0 || rewriter.info(linear.input(1)).rank() == 2;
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
            return extend_epilogue<Linear::Spec>(rewriter, *linear, match.steps);
        }
        const ValueId other = rewriter.in(1 - side);
        const bool is_bare = linear->input(2) == none && linear->spec_as<Linear::Spec>().epilogue.count == 0;
        if (node.is("Add") && is_bare && is_column_bias(rewriter.info(other), rewriter.input(side))) {
            return extend_epilogue<Linear::Spec>(rewriter, *linear, {}, 2, other);
        }
        if ((node.is("Add") || node.is("Mul")) && can_be_residual(rewriter, *linear, rewriter.info(other))) {
            const EpilogueOp op = node.is("Add") ? EpilogueOp::AddResidual : EpilogueOp::MulResidual;
            return extend_epilogue<Linear::Spec>(rewriter, *linear, one_step({op}), 3, other);
        }
    }
    return false;
}

}  // namespace onnxlite::detail
