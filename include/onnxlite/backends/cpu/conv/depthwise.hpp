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

struct DepthwiseArgs {
    SlidingInput in = {};
    const float* weights = nullptr;  ///< From pack_depthwise.
    ProductOutput out = {};
    Workers workers = {};
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/depthwise.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
