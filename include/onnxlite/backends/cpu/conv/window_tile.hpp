// What depthwise convolution and pooling share: a few neighbouring outputs of one row, one vector of channels at a
// time.
#pragma once

#include <algorithm>

#include "onnxlite/backends/cpu/conv/conv_tuning.hpp"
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
    LinePlace line = {};
    int64_t x = 0;
    int64_t width = 0;
    TapRange tap_planes = {};  ///< The planes of the window that lie inside the input,
    TapRange tap_rows = {};    ///< and the same of its rows.
    int64_t offset = 0;        ///< In floats, of the start of the input row under the first of those.
    int64_t plane_step = 0;    ///< In floats, to the input under the next plane,
    int64_t row_step = 0;      ///< and under the next row.
    int worker = 0;
    int64_t lines = 1;  ///< If there are more, the other members describe the first.
};

/// The outputs of a run that is still in the cache when it is done, or else `least`.
constexpr int64_t longest_run(const SlideAxis& x, int64_t channels, int64_t least = 1) {
    constexpr int64_t floats_per_run = 4096;
    const int64_t fitting = divide_up(floats_per_run, std::max<int64_t>(channels, 1));
    return std::min(round_up(std::max(fitting, least), window_tile_width), x.out);
}

/// A kernel that slides along a line one column at a time starts anew for each run, so its runs are longer, and equal.
constexpr int64_t longest_column_run(const SlideAxis& x, int64_t channels) {
    constexpr int64_t least = 32;
    return x.out == 0 ? 0 : divide_up(x.out, divide_up(x.out, longest_run(x, channels, least)));
}

/// Bit j says whether the j-th of `count` inputs from `start` on exists. `count` is below 32.
ONNXLITE_ALWAYS_INLINE uint32_t inputs_inside(const SlideAxis& axis, int64_t start, int64_t count) {
    const int64_t first = std::clamp<int64_t>(-start, 0, 31);
    const int64_t last = std::clamp<int64_t>(axis.in - start, 0, count);
    return ((1U << last) - 1) >> first << first;
}

using RunKernel = void (*)(const void* args, const WindowRun& run);

/// Calls `kernel(args, run)` on runs of up to `longest` outputs and `tallest` lines that cover the output.
/// The lines of a run lie in one plane.
inline void for_each_run(const SlidingInput& in, int64_t longest, const Workers& workers, const void* args,
                         RunKernel kernel, int64_t tallest = 1) {
    const Slide& slide = in.slide;
    if (in.channels == 0 || slide.out_pixels() == 0) {
        return;
    }
    const int64_t runs_per_row = divide_up(slide.x.out, longest);
    const int64_t row_floats = slide.x.in * in.stride;
    const int64_t rows = std::min<int64_t>(slide.z.kernel * slide.y.kernel, 1024);
    // Each multiply-add here loads an operand, so it costs about four of a matrix product's.
    const int64_t cost = 4 * tallest * longest * in.channels * std::min<int64_t>(rows * slide.x.kernel, 1024);
    const int64_t strips = divide_up(slide.y.out, tallest);
    workers.for_ranges(
        slide.batch * slide.z.out * strips * runs_per_row, cost, [&](int64_t begin, int64_t end, int worker) {
            WindowRun run{.worker = worker};
            run.plane_step = std::min(slide.z.dilation, slide.z.in) * slide.y.in * row_floats;
            run.row_step = slide.y.dilation * row_floats;
            for (int64_t index = begin; index < end; ++index) {
                const int64_t strip = index / runs_per_row;
                const int64_t line = tallest == 1 ? strip : strip / strips * slide.y.out + strip % strips * tallest;
                run.line = slide.place_of(line);
                run.lines = std::min(tallest, slide.y.out - run.line.y);
                run.x = index % runs_per_row * longest;
                run.first_pixel = line * slide.x.out + run.x;
                run.width = std::min(longest, slide.x.out - run.x);
                run.tap_planes = slide.z.taps_inside(run.line.z);
                run.tap_rows = slide.y.taps_inside(run.line.y);
                const bool is_padding = run.tap_planes.count() == 0 || run.tap_rows.count() == 0;
                run.offset =
                    is_padding ? 0 : slide.source_line(run.line, run.tap_planes.first, run.tap_rows.first) * row_floats;
                kernel(args, run);
            }
        });
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/window_tile.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
