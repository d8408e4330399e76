// Turns a block of integer sums into results.
#pragma once

#include "onnxlite/backends/cpu/integer/integer_panel.hpp"

namespace onnxlite::detail {

/// How a quantised result is added to another tensor of its shape, and quantised again.
struct ByteResidual {
    float own_scale = 1;
    ByteCoding other;
    ByteCoding sum;
};

/// `scales` and `offsets` have `integer_block_columns` entries. `stride` lies between rows of `out` and `residual`.
struct IntegerFinish {
    uint32_t* sums = nullptr;
    int64_t rows = 0;
    int64_t columns = 0;
    const float* scales = nullptr;
    const float* offsets = nullptr;
    void* out = nullptr;
    const uint8_t* residual = nullptr;
    int64_t stride = 0;
    ByteCoding coding;
    ByteResidual addition;
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/integer/integer_finish.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
