// Softmax, its logarithm and LogSumExp, along rows or down columns.
#pragma once

#include <cmath>

#include "onnxlite/backends/cpu/isa/vector.hpp"
#include "onnxlite/backends/cpu/isa/vector_math.hpp"
#include "onnxlite/ops/loops/fold_block.hpp"

namespace onnxlite::detail {

/// `lines` lines of `size` floats each. `out` may be `in`.
struct SoftmaxLines {
    const float* in = nullptr;
    float* out = nullptr;
    int64_t lines = 0;
    int64_t size = 0;
    int64_t stride = 1;  ///< Along a line. If it is 1, lines follow one another; otherwise they lie side by side.
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/reduce/softmax.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
