// Maximum and average pooling of channels-last images, over a sliding window or the whole image.
#pragma once

#include <algorithm>

#include "onnxlite/backends/cpu/conv/window_tile.hpp"
#include "onnxlite/ops/loops/slide.hpp"
#include "onnxlite/platform/workers.hpp"

namespace onnxlite::detail {

/// A maximum keeps NaN. Of a window that lies wholly in the padding, the maximum is minus infinity and the average 0.
enum class Pooling : uint8_t { Max, Average, AverageWithPadding };

struct PoolingArgs {
    Pooling kind = Pooling::Max;
    SlidingInput in = {};
    float* out = nullptr;
    int64_t out_stride = 0;
    Workers workers = {};
};

struct GlobalPoolingArgs {
    Pooling kind = Pooling::Average;
    int64_t batch = 1;
    int64_t pixels = 0;  ///< Per image.
    int64_t channels = 0;
    const float* in = nullptr;
    int64_t in_stride = 0;
    float* out = nullptr;  ///< `[batch][channels]`.
    Workers workers = {};
};

/// The most channels that global pooling takes in one pass over an image.
inline constexpr int64_t global_pooling_channels = 256;

/// How many taps of output `at` an average divides by.
constexpr int64_t averaged_taps(Pooling kind, const SlideAxis& axis, int64_t at) {
    const bool counts_padding = kind == Pooling::AverageWithPadding;
    return (counts_padding ? axis.taps_within(at, -axis.pad, axis.in + axis.pad_after) : axis.taps_inside(at)).count();
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/pool/pool.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
