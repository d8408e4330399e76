// Pooling in two stages: the input lines under a window become one line, which is then pooled along its length. A large
// window so costs the sum of its sides rather than their product. Vectors run along the line and over the ends of its
// pixels, so they are full with any number of channels.
#pragma once

#include "onnxlite/backends/cpu/pool/pool.hpp"

namespace onnxlite::detail {

/// Input and output are dense.
struct LinePoolingArgs : PoolingArgs {
    float* scratch = nullptr;  ///< `line_pool_scratch` floats.
};

/// Runs are several windows long, since neighbouring runs both pool the columns that they share.
constexpr int64_t longest_line_run(const SlideAxis& x, int64_t channels) {
    return longest_run(x, channels, 4 * std::min<int64_t>(x.kernel, 1024));
}

/// In floats: for each thread, the part of a line under one run.
constexpr int64_t line_pool_scratch(const SlideAxis& x, int64_t channels, int threads) {
    const int64_t span = x.source(longest_line_run(x, channels) - 1, x.kernel - 1) + x.pad + 1;
    return threads * round_up(std::min(span, x.in) * channels, max_lanes);
}

/// `planes` times `count` arrays, which are pooled element by element.
struct PooledArrays {
    const float* first = nullptr;
    int64_t count = 0;
    int64_t step = 0;
    int64_t planes = 1;
    int64_t plane_step = 0;
};

/// The outputs of a run whose windows have no padding along the line.
constexpr TapRange unpadded_outputs(const SlideAxis& x, const WindowRun& run) {
    const int64_t room = x.in - 1 - x.source(0, x.kernel - 1);
    const int64_t first = std::clamp(divide_up(x.pad, x.stride), run.x, run.x + run.width);
    return {first, std::clamp(room < 0 ? 0 : room / x.stride + 1, first, run.x + run.width)};
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/pool/line_pool.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
