// The second half of a transposed convolution. A product has given each input pixel's contribution to every tap of
// its window; this adds those into the channels-last image.
#pragma once

#include <algorithm>
#include <numeric>

#include "onnxlite/backends/cpu/product/product_block.hpp"
#include "onnxlite/ops/loops/slide.hpp"
#include "onnxlite/platform/workers.hpp"

namespace onnxlite::detail {

struct OverlapAddArgs {
    Slide slide = {};  ///< Over the result: its `in` sizes are the result's, and its `out` sizes the contributions'.
    int64_t groups = 1;
    int64_t channels = 0;                  ///< Per group.
    const float* contributions = nullptr;  ///< `[pixel][group][tap][channel]`.
    ProductOutput out = {};
    Workers workers = {};
    /// If given, `[tap][channel]` of one group. `contributions` is then the input, `[pixel][channel]`, which each tap
    /// scales: that is all the product of a depthwise layer would do.
    const float* factors = nullptr;
};

/// The first tap along an axis that reaches some position of the result, and the pixel that it comes from. The others
/// follow at even steps, for as long as both exist.
struct Overlap {
    int64_t tap = 0;
    int64_t source = 0;
    int64_t neighbours = 1;  ///< The positions from this one on that the next taps of the same pixels reach.
};

class OverlapAxis {
public:
    explicit OverlapAxis(const SlideAxis& axis)
        : axis_(axis),
          tap_step_(axis.stride / std::gcd(axis.stride, axis.dilation)),
          source_step_(axis.dilation / std::gcd(axis.stride, axis.dilation)) {}

    Overlap first_at(int64_t position) const {
        const int64_t distance = position + axis_.pad;
        if (axis_.dilation == 1) {
            const int64_t phase = distance % axis_.stride;
            const int64_t source = std::min(distance / axis_.stride, axis_.out - 1);
            return {distance - source * axis_.stride, source, axis_.stride - phase};
        }
        int64_t tap = divide_up(std::max<int64_t>(distance - (axis_.out - 1) * axis_.stride, 0), axis_.dilation);
        while (tap < axis_.kernel && (distance - tap * axis_.dilation) % axis_.stride != 0) {
            ++tap;
        }
        return {tap, (distance - tap * axis_.dilation) / axis_.stride};
    }

    bool exists(const Overlap& overlap) const { return overlap.tap < axis_.kernel && overlap.source >= 0; }

    void advance(Overlap& overlap) const {
        overlap.tap += tap_step_;
        overlap.source -= source_step_;
    }

private:
    SlideAxis axis_;
    int64_t tap_step_;
    int64_t source_step_;
};

/// A row of the window that reaches some line of the result.
struct OverlapRow {
    int64_t pixel;  ///< The first of the line that it comes from.
    int64_t tap;    ///< Its first.
};

/// Some pixels of one line of the result, and some of the rows that reach it.
struct OverlapRun {
    static constexpr int most_rows = 16;

    const OverlapAxis& x;
    float* line;
    int64_t first;
    int64_t last;
    bool accumulates = false;  ///< Adds to what earlier rows have left, and not to the bias.
    int row_count = 0;
    OverlapRow rows[most_rows] = {};
};

using OverlapKernel = void (*)(const OverlapAddArgs& args, const OverlapRun& run);

/// The result must not be empty.
template <class = void>
void run_overlap_add(OverlapKernel kernel, const OverlapAddArgs& args) {
    constexpr int64_t floats_per_run = 4096;
    const Slide& slide = args.slide;
    const OverlapAxis across(slide.x);
    const OverlapAxis down(slide.y);
    const OverlapAxis through(slide.z);
    const int64_t width = args.groups * args.channels;
    const int64_t longest = std::min(divide_up(floats_per_run, width), slide.x.in);
    const int64_t runs = divide_up(slide.x.in, longest);
    const auto run_at = [&](int64_t line, int64_t first) {
        const int64_t plane = line / slide.y.in;
        const ProductOutput out = args.out.from(line * slide.x.in, 0);
        OverlapRun run{across, out.data, first, std::min(first + longest, slide.x.in)};
        for (Overlap z = through.first_at(plane % slide.z.in); through.exists(z); through.advance(z)) {
            for (Overlap y = down.first_at(line % slide.y.in); down.exists(y); down.advance(y)) {
                if (run.row_count == OverlapRun::most_rows) {
                    kernel(args, run);
                    run.accumulates = true;
                    run.row_count = 0;
                }
                const int64_t source = (plane / slide.z.in * slide.z.out + z.source) * slide.y.out + y.source;
                run.rows[run.row_count++] = {source * slide.x.out, slide.tap_at(z.tap, y.tap, 0)};
            }
        }
        kernel(args, run);
        out.from(first, 0).finish(run.last - first, width);
    };
    const int64_t count = slide.batch * slide.z.in * slide.y.in * runs;
    args.workers.for_ranges(count, 16 * longest * width, [&](int64_t begin, int64_t end, int /*worker*/) {
        for (int64_t index = begin; index < end; ++index) {
            run_at(index / runs, index % runs * longest);
        }
    });
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/overlap_add.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
