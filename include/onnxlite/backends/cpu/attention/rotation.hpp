// The rotary embedding of one head at one position.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"

namespace onnxlite::detail {

/// Turns the first `2 * pairs` elements, and copies the others.
struct Rotation {
    const float* cos = nullptr;
    const float* sin = nullptr;
    int64_t pairs = 0;
    bool is_interleaved = false;
    int64_t second_angles = 0;  ///< Where the tables have those of the second half, unless it is interleaved.
};

using RotationKernel = void (*)(const Rotation& rotation, const float* from, float* to, int64_t depth);

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/attention/rotation.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
