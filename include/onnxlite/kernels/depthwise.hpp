// Depthwise convolution of channels-last images: one filter per channel, with vectors across the channels.
#pragma once

#include "onnxlite/kernels/epilogue.hpp"
#include "onnxlite/kernels/pack.hpp"
#include "onnxlite/kernels/product_block.hpp"
#include "onnxlite/kernels/slide.hpp"
#include "onnxlite/kernels/window_tile.hpp"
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

#define ONNXLITE_KERNEL_FILE "onnxlite/kernels/depthwise.inl"
#include "onnxlite/kernels/for_each_isa.inl"
