// A small product with constant sizes. Dense layers and channels-last convolutions both come to this.
#pragma once

#include "onnxlite/backends/cpu/elementwise/epilogue.hpp"
#include "onnxlite/backends/fixed/sizes.hpp"

namespace onnxlite::detail {

/// A row of the result is the sum, over `taps_down` by `taps_across` runs of `depth` inputs, of each input times its
/// row of weights. Layers that agree in this share their kernel.
struct ProductForm {
    int64_t depth = 0;
    int64_t taps_across = 1;
    int64_t taps_down = 1;
    int64_t columns = 0;
    int64_t row_stride = 0;  ///< Between the inputs of neighbouring rows.
    int64_t most_rows = 1;   ///< That a tile may have.
    bool has_bias = false;
    bool has_residual = false;
    bool is_timed = false;
    bool activates = false;
    EpilogueStep activation = {};

    /// One column is a dot product, with vectors along the depth.
    constexpr bool is_dot() const { return columns == 1 && depth >= 4; }
    constexpr int64_t weight_stride() const { return is_dot() ? 1 : padded_width(columns); }
};

/// Rows of one line. Strides count floats.
struct ProductLine {
    const float* x = nullptr;
    const float* weights = nullptr;
    const float* bias = nullptr;
    const float* residual = nullptr;  ///< Like `y`, which it does not overlap.
    float* y = nullptr;
    int64_t rows = 0;
    int64_t planned_rows = 0;  ///< All of these exist, so a tile may reach beyond `rows`.
    int64_t across_stride = 0;
    int64_t down_stride = 0;
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/fixed/product.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
