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

inline constexpr float lane_numbers[max_lanes] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/reduce/softmax.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
