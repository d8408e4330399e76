// Depthwise convolution of channels-last images: one filter per channel, with vectors across the channels.
#pragma once

#include "onnxlite/backends/cpu/conv/window_tile.hpp"
#include "onnxlite/backends/cpu/elementwise/epilogue.hpp"
#include "onnxlite/backends/cpu/product/pack.hpp"
#include "onnxlite/backends/cpu/product/product_block.hpp"
#include "onnxlite/ops/loops/slide.hpp"
#include "onnxlite/platform/workers.hpp"

namespace onnxlite::detail {

/// In floats. The weights are panels whose depth is the taps, so those of one vector of channels lie together.
constexpr int64_t packed_depthwise_size(int64_t channels, int64_t taps) {
    return packed_size(taps, channels);
}

/// Those of the vector of channels from `channel` on.
ONNXLITE_ALWAYS_INLINE const float* depthwise_weights(const float* packed, int64_t taps, int64_t channel) {
    const int64_t in_panel = channel & (panel_columns - 1);
    return packed + (channel - in_panel) * taps + in_panel;
}

/// For a layer that is only a band of a larger one.
struct BandTraits {
    int64_t whole_height = 0;  ///< Of the output, so that all its bands get one kernel.
    bool has_cached_input = false;
    bool has_cached_output = false;
};

struct DepthwiseArgs {
    SlidingInput in = {};
    const float* weights = nullptr;  ///< From pack_depthwise.
    ProductOutput out = {};
    Workers workers = {};
    BandTraits band = {};
};

/// An undilated window in a plane, with the same size and stride along both axes.
constexpr bool is_square(const Slide& slide) {
    const SlideAxis& x = slide.x;
    const SlideAxis& y = slide.y;
    return slide.z.is_identity() && x.kernel == y.kernel && x.stride == y.stride && x.stride <= 2 && x.dilation == 1 &&
           y.dilation == 1;
}

/// Applies the epilogue from `first_step` on to the outputs of a run.
inline void finish_lines(const ProductOutput& out, const Slide& slide, const WindowRun& run, int64_t channels,
                         int first_step) {
    for (int64_t line = 0; line < run.lines; ++line) {
        out.from(run.first_pixel + line * slide.x.out, 0).finish(run.width, channels, first_step);
    }
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/depthwise_columns.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/depthwise.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
