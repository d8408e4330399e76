// ONNX Runtime's optimiser saves a MatMul and its bias as a Gemm between two Reshapes, which would hide the product
// from the activation after it.
#pragma once

#include "onnxlite/ops/api/rewriter.hpp"

namespace onnxlite::detail {

/// The node splits the rows of a Gemm's result into several axes. Splits those of its operand instead.
ONNXLITE_COLD constexpr bool unflatten_gemm(Rewriter& rewriter) {
    const Node* gemm = rewriter.node().is("Reshape") ? rewriter.sole_producer(rewriter.in(), "Gemm") : nullptr;
    if (gemm == nullptr || rewriter.producer(gemm->input(0), "Reshape") == nullptr || !rewriter.has("MatMul") ||
        !rewriter.has("Add")) {
        return false;
    }
    const Attributes& given = gemm->attributes;
    const TensorInfo& weights = rewriter.info(gemm->input(1));
    const TensorInfo& result = rewriter.info(rewriter.out());
    if (given.flag("transA") || given.flag("transB") || given.real("alpha", 1) != 1 || given.real("beta", 1) != 1 ||
        rewriter.info(gemm->input(2)).rank() != 1 || !weights.is_concrete() || weights.rank() != 2 ||
        result.rank() < 3 || result.dims.back() != weights.dims[1]) {
        return false;
    }
    Vector<int64_t> sizes;
    int free_sizes = 0;
    for (int axis = 0; axis < result.rank(); ++axis) {
        const Dim size = axis + 1 < result.rank() ? result.dims[axis] : weights.dims[0];
        free_sizes += size.is_known() ? 0 : 1;
        sizes.push_back(size.is_known() ? size.value() : -1);
        if (size == 0 || free_sizes > 1 || weights.count() == 0) {
            return false;
        }
    }
    if (free_sizes > 0 && !rewriter.input(1).is_known()) {
        return false;  // The Reshape has to check the size that it is given.
    }
    const ValueId rows = rewriter.add("Reshape", {gemm->input(0), rewriter.ints(sizes)});
    const ValueId product = rewriter.add("MatMul", {rows, gemm->input(1)});
    return rewriter.replace(rewriter.out(), rewriter.add("Add", {product, gemm->input(2)}));
}

}  // namespace onnxlite::detail
