// Finds the tiles that Winograd's method would spoil, and computes them directly.
//
// The transforms mix all the inputs of a tile, so every output is rounded as coarsely as the largest of them. One
// "no data" value of 1e9, an infinity or a NaN would ruin outputs whose windows do not hold it.
#pragma once

#include <algorithm>

#include "onnxlite/backends/cpu/conv/conv.hpp"

namespace onnxlite::detail {

/// How far a tile's transformed inputs may exceed the largest input of one of its windows. The transforms alone make
/// ordinary data about ten times larger, and at this ratio an output still has four good digits.
inline constexpr float most_winograd_ratio = 1024;

/// The outputs `[top, bottom)` by `[left, right)` of one image.
struct OutputArea {
    int64_t image = 0;
    int64_t top = 0;
    int64_t bottom = 0;
    int64_t left = 0;
    int64_t right = 0;
};

/// So many neighbouring windows have an input in common: the first tap of the last of them.
constexpr int64_t overlapping_windows(const SlideAxis& axis) {
    return axis.stride == 1 && axis.dilation == 1 ? axis.kernel : 1;
}

/// Computes `part`, which may have any number of rows, by the direct method.
inline void conv_directly(BlockKernel kernel, const ConvArgs& args, ProductPart part, float* scratch) {
    for (const int64_t end = part.row + part.rows; part.row < end; part.row += block_rows) {
        part.rows = std::min(block_rows, end - part.row);
        conv_part(kernel, args, 0, part, scratch);
    }
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/winograd_outliers.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
