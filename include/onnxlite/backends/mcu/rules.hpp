// Rules that need no copy of any weight.
#pragma once

#include "onnxlite/backends/cpu/conv/fold_factors.hpp"
#include "onnxlite/backends/cpu/product/make_linear.hpp"

namespace onnxlite::detail {

/// A term for each channel serves as the bias of the convolution before it, as it is.
constexpr bool use_term_as_bias(Rewriter& rewriter) {
    const auto [conv, term] = conv_arithmetic(rewriter);
    if (conv == nullptr || !rewriter.node().is("Add") || conv->input(2) != none ||
        rewriter.info(term).count() != rewriter.info(conv->output()).dims[1]) {
        return false;
    }
    return rewriter.replace(rewriter.out(),
                            rewriter.add_like(*conv, {conv->input(0), conv->input(1), term}, conv->attributes)[0]);
}

/// A product reads a transposed matrix where it lies. Elsewhere MatMul and Gemm are the smaller code.
constexpr bool skip_matrix_transpose(Rewriter& rewriter) {
    return can_be_linear(rewriter) && before_matrix_transpose(rewriter, rewriter.in(1)) != none &&
           replace_by_linear(rewriter, false);
}

}  // namespace onnxlite::detail
