// Convolution in groups of 2 to 16 channels with as many outputs as inputs, as ResNeXt and RegNet have.
//
// The inputs stay in their lanes, as in a depthwise layer, and the sums come to them. In turn t, the lane of input i
// holds the sum of output i ^ t, so a permutation is needed once for a whole window and not for each multiply-add.
#pragma once

#include "onnxlite/backends/cpu/conv/conv.hpp"
#include "onnxlite/backends/cpu/conv/depthwise.hpp"

namespace onnxlite::detail {

/// The outputs in a tile. The maps of most networks are a multiple of this wide.
inline constexpr int square_groups_tile = 7;

/// The stride and the dilation are those along a line.
constexpr bool has_square_groups(const FilterShape& filter, int64_t stride, int64_t dilation) {
    const int64_t size = filter.inputs;
    return ONNXLITE_HAS_OS && filter.groups > 1 && filter.outputs == size && size >= 2 && size <= max_lanes &&
           (size & (size - 1)) == 0 && filter.width == 3 && filter.height <= 3 && filter.planes == 1 && stride <= 2 &&
           dilation == 1;
}

/// `source` is `[output][input in group][tap]` at any byte address. Writes panels of inputs, whose depth is
/// `[turn][tap]`.
inline void pack_square_groups(const FilterShape& filter, const void* source, float* packed) {
    const int64_t size = filter.inputs;
    const int64_t taps = filter.taps();
    std::fill_n(packed, filter.packed_floats(), 0.0F);
    for (int64_t input = 0; input < filter.groups * size; ++input) {
        float* to = packed + input / panel_columns * panel_columns * filter.depth() + input % panel_columns;
        for (int64_t turn = 0; turn < size; ++turn) {
            const int64_t first = ((input ^ turn) * size + (input & (size - 1))) * taps;
            const std::byte* from = static_cast<const std::byte*>(source) + first * int64_t{sizeof(float)};
            for (int64_t tap = 0; tap < taps; ++tap, from += sizeof(float), to += panel_columns) {
                std::memcpy(to, from, sizeof(float));
            }
        }
    }
}

struct SquareGroupsArgs {
    const ConvArgs& conv;
    SlidingInput in;
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/square_groups.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
