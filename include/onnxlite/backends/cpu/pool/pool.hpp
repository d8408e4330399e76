// Maximum and average pooling of channels-last images, over a sliding window or the whole image.
#pragma once

#include <algorithm>

#include "onnxlite/backends/cpu/conv/window_tile.hpp"
#include "onnxlite/ops/loops/pooling.hpp"
#include "onnxlite/platform/workers.hpp"

namespace onnxlite::detail {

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

/// Whether the kernel that slides along a line one column at a time can take the window.
constexpr bool fits_columns(const Slide& slide) {
    return slide.z.kernel == 1 && slide.y.kernel <= 3 && slide.x.kernel <= 3 && slide.x.kernel > 1 &&
           slide.x.stride <= 2 && slide.x.dilation == 1;
}

/// The most channels that global pooling takes in one pass over an image.
inline constexpr int64_t global_pooling_channels = 256;

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/pool/pool.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
