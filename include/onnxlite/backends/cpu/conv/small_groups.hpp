// Convolution whose groups have too few outputs to fill a vector: channel multipliers, groups of two or four, and
// filters of grey or colour images. As in depthwise.hpp, whose packing it shares, each lane has its own weights. A
// permutation brings each lane its input.
#pragma once

#include "onnxlite/backends/cpu/conv/conv.hpp"
#include "onnxlite/backends/cpu/conv/depthwise.hpp"
#include "onnxlite/backends/cpu/isa/lane_pattern.hpp"

namespace onnxlite::detail {

struct SmallGroupsArgs {
    const ConvArgs& conv;
    SlidingInput in;
    int64_t outputs;  ///< Of all groups.
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/small_groups.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
