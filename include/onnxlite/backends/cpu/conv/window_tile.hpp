// What depthwise convolution and pooling share: a few neighbouring outputs of one row, one vector of channels at a
// time.
#pragma once

#include <algorithm>

#include "onnxlite/backends/cpu/isa/vector.hpp"
#include "onnxlite/ops/loops/slide.hpp"
#include "onnxlite/platform/workers.hpp"

namespace onnxlite::detail {

/// Outputs per tile: enough sums in flight to hide the latency of a multiply-add, with registers left for five weights.
inline constexpr int window_tile_width = 8;

struct SlidingInput {
    Slide slide = {};
    int64_t channels = 0;
    const float* data = nullptr;
    int64_t stride = 0;  ///< Floats from one pixel to the next.
};

/// The outputs `[x, x + width)` of one row.
struct WindowRun {
    int64_t first_pixel = 0;  ///< Among all the output pixels.
    int64_t y = 0;
    int64_t x = 0;
    int64_t width = 0;
    TapRange tap_rows = {};  ///< The rows of the window that lie inside the input.
    int64_t offset = 0;      ///< In floats, of the start of the input row under the first of those.
    int64_t row_step = 0;    ///< In floats, to the input row under the next.
};

/// Calls `kernel(args, run)` on runs that cover the output, each small enough to be in the cache when it returns.
inline void for_each_run(const SlidingInput& in, const Workers& workers, const void* args,
                         void (*kernel)(const void*, const WindowRun&)) {
    constexpr int64_t floats_per_run = 4096;
    const Slide& slide = in.slide;
    if (in.channels == 0 || slide.out_pixels() == 0) {
        return;
    }
    const int64_t longest = std::min(round_up(divide_up(floats_per_run, in.channels), window_tile_width), slide.x.out);
    const int64_t runs_per_row = divide_up(slide.x.out, longest);
    const int64_t row_floats = slide.x.in * in.stride;
    // Each multiply-add here loads an operand, so it costs about four of a matrix product's.
    const int64_t cost = 4 * longest * in.channels * std::min<int64_t>(slide.taps(), 1024);
    workers.for_ranges(slide.batch * slide.y.out * runs_per_row, cost, [&](int64_t begin, int64_t end, int /*worker*/) {
        for (int64_t index = begin; index < end; ++index) {
            const int64_t line = index / runs_per_row;
            WindowRun run{.y = line % slide.y.out, .x = index % runs_per_row * longest};
            run.first_pixel = line * slide.x.out + run.x;
            run.width = std::min(longest, slide.x.out - run.x);
            run.tap_rows = slide.y.taps_inside(run.y);
            run.offset = (line / slide.y.out * slide.y.in + slide.y.source(run.y, run.tap_rows.first)) * row_floats;
            run.row_step = slide.y.dilation * row_floats;
            kernel(args, run);
        }
    });
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/window_tile.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
