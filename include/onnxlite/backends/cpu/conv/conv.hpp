// Dense and grouped convolution of channels-last images, as a product whose rows are pointers into the input.
#pragma once

#include <algorithm>
#include <cstring>

#include "onnxlite/backends/cpu/product/gemm.hpp"
#include "onnxlite/ops/loops/slide.hpp"

namespace onnxlite::detail {

/// The shape of a convolution's weights. It alone decides how they are packed.
struct FilterShape {
    int64_t groups = 1;
    int64_t outputs = 0;  ///< Channels per group.
    int64_t inputs = 0;   ///< Channels per group.
    int64_t height = 1;
    int64_t width = 1;
    int64_t planes = 1;
    bool is_lanewise = false;  ///< Each lane sums its own few inputs, as in depthwise.hpp and small_groups.hpp.
    bool takes_turns = false;  ///< It is lanewise, and the sums move between the lanes, as in square_groups.hpp.

    constexpr bool operator==(const FilterShape&) const = default;

    constexpr int64_t taps() const { return planes * height * width; }
    constexpr int64_t depth() const { return taps() * inputs; }

    /// With enough channels for depthwise.hpp.
    constexpr bool is_depthwise() const { return is_lanewise && outputs == 1 && groups >= 4; }

    /// Whether vectors run along the depth, since too few of their lanes would hold an output channel. Adding
    /// up the lanes of each result costs about as much as a depth of 16 does the other way.
    constexpr bool is_narrow() const {
        if (ONNXLITE_HAS_OS && outputs > 4) {  // Half a vector gains only on deep segments, and less than by Winograd.
            return outputs <= 8 && segment_depth() >= 128 && !(height == 3 && width == 3);
        }
        return outputs <= 4 && width * inputs >= 4 * outputs && (!ONNXLITE_HAS_OS || depth() >= 16 * outputs);
    }

    constexpr int64_t packed_group_size() const {
        return is_narrow() ? depth() * outputs : packed_size(depth(), outputs);
    }

    /// In floats.
    constexpr int64_t packed_floats() const {
        return is_lanewise ? packed_size(depth(), groups * outputs) : groups * packed_group_size();
    }

    /// The taps in one segment of the product's depth. With few channels, a whole row of the window makes one, but
    /// that of a group has to be copied together.
    constexpr int64_t taps_per_segment() const { return inputs < (groups == 1 ? 32 : 16) ? width : 1; }
    constexpr int64_t segment_depth() const { return taps_per_segment() * inputs; }
    constexpr int64_t segments() const { return taps() / taps_per_segment(); }
};

struct ConvArgs {
    Slide slide = {};
    FilterShape filter = {};
    const float* in = nullptr;
    int64_t in_stride = 0;           ///< Floats from one pixel to the next: at least all the channels.
    const float* weights = nullptr;  ///< From pack_filter.
    ProductOutput out = {};
    float* scratch = nullptr;  ///< `conv_scratch` floats.
    Workers workers = {};
};

inline constexpr int64_t most_segments_per_pass = 9;

constexpr int64_t segments_per_pass(const FilterShape& filter) {
    const int64_t fitting = 2 * gemm_pass_depth / std::max<int64_t>(filter.segment_depth(), 1);
    const int64_t most = std::clamp<int64_t>(fitting, 1, most_segments_per_pass);
    return divide_up(filter.segments(), divide_up(filter.segments(), most));
}

/// In floats. Each thread has a segment of zeros, and room to gather the segments that are not contiguous in the input.
constexpr int64_t conv_scratch(const FilterShape& filter, int threads) {
    const int64_t gathered = filter.taps_per_segment() > 1 ? segments_per_pass(filter) * block_rows : 0;
    return threads * round_up((1 + gathered) * filter.segment_depth(), max_lanes);
}

/// Points the rows of a product at the input pixels of one group.
class WindowPointers {
public:
    WindowPointers(const ConvArgs& args, int64_t group, float* scratch)
        : args_(args),
          in_(args.in + group * args.filter.inputs),
          zeros_(scratch),
          taps_(args.filter.taps_per_segment()) {
        std::fill_n(scratch, args.filter.segment_depth(), 0.0F);
    }

    /// Fills `count` segments from `first_segment` on, for the output pixels that are the rows of `part`.
    void fill(const ProductPart& part, int64_t first_segment, int64_t count, RowPointers* segments) {
        const Slide& slide = args_.slide;
        gathered_ = zeros_ + args_.filter.segment_depth();
        const int64_t first_row = first_segment * taps_ / slide.x.kernel;
        int64_t line = part.row / slide.x.out;
        int64_t x = part.row % slide.x.out;
        for (int64_t done = 0; done < part.rows; ++line, x = 0) {
            const int64_t run = std::min(slide.x.out - x, part.rows - done);
            const LinePlace place = slide.place_of(line);
            int64_t tap_z = first_row / slide.y.kernel;
            int64_t tap_y = first_row % slide.y.kernel;
            int64_t tap_x = first_segment * taps_ % slide.x.kernel;
            for (int64_t segment = 0; segment < count; ++segment) {
                const float** pointers = segments[segment].row + done;
                if (slide.y.contains(slide.y.source(place.y, tap_y)) &&
                    slide.z.contains(slide.z.source(place.z, tap_z))) {
                    const float* pixels = in_ + slide.source_line(place, tap_z, tap_y) * slide.x.in * args_.in_stride;
                    fill_run(pixels, slide.x.source(x, tap_x), run, pointers);
                } else {
                    std::fill_n(pointers, run, zeros_);
                }
                tap_x += taps_;
                if (tap_x == slide.x.kernel) {
                    tap_x = 0;
                    tap_y = tap_y + 1 < slide.y.kernel ? tap_y + 1 : 0;
                    tap_z += tap_y == 0 ? 1 : 0;
                }
            }
            done += run;
        }
        for (int64_t segment = 0; segment < count; ++segment) {
            segments[segment].repeat_last(part.rows);
        }
    }

private:
    /// Points at the input where it holds a segment as it is, and at a copy elsewhere.
    void fill_run(const float* pixels, int64_t x, int64_t run, const float** pointers) {
        const SlideAxis axis = args_.slide.x;
        const bool is_contiguous = taps_ == 1 || (axis.dilation == 1 && args_.in_stride == args_.filter.inputs);
        int64_t first = is_contiguous ? 0 : run;
        int64_t last = run;
        while (first < last && x + first * axis.stride < 0) {
            ++first;
        }
        while (first < last && x + (last - 1) * axis.stride + taps_ > axis.in) {
            --last;
        }
        if (first < last) {
            point_at(pixels + (x + first * axis.stride) * args_.in_stride, axis.stride * args_.in_stride, last - first,
                     pointers + first);
        }
        if (first > 0) {
            gather_run(pixels, x, first, pointers);
        }
        if (last < run) {
            gather_run(pixels, x + last * axis.stride, run - last, pointers + last);
        }
    }

    void gather_run(const float* pixels, int64_t x, int64_t run, const float** pointers) {
        const SlideAxis& axis = args_.slide.x;
        if (taps_ == 1) {
            std::fill_n(pointers, run, zeros_);
        } else if (axis.dilation == 1 && axis.stride <= taps_) {  // Overlapping windows share one copy.
            const float* line = gather(pixels, x, (run - 1) * axis.stride + taps_);
            point_at(line, axis.stride * args_.filter.inputs, run, pointers);
        } else {
            for (int64_t i = 0; i < run; ++i) {
                pointers[i] = gather(pixels, x + i * axis.stride, taps_);
            }
        }
    }

    const float* gather(const float* pixels, int64_t x, int64_t count) {
        const SlideAxis axis = args_.slide.x;
        const int64_t channels = args_.filter.inputs;
        float* start = gathered_;
        for (int64_t i = 0; i < count; ++i, x += axis.dilation) {
            copy_few(axis.contains(x) ? pixels + x * args_.in_stride : zeros_, channels, start + i * channels);
        }
        gathered_ += count * channels;
        return start;
    }

    /// Quicker than a call to memcpy.
    static void copy_few(const float* from, int64_t count, float* to) {
        int64_t i = 0;
        for (; i + 4 <= count; i += 4) {
            std::memcpy(to + i, from + i, 4 * sizeof(float));
        }
        if ((count & 2) != 0) {
            std::memcpy(to + i, from + i, 2 * sizeof(float));
        }
        if ((count & 1) != 0) {
            to[count - 1] = from[count - 1];
        }
    }

    const ConvArgs& args_;
    const float* in_;
    float* zeros_;
    float* gathered_ = nullptr;
    int64_t taps_;
};

inline void conv_part(BlockKernel kernel, const ConvArgs& args, int64_t group, const ProductPart& part,
                      float* scratch) {
    const FilterShape& filter = args.filter;
    const int64_t floats_per_depth = filter.is_narrow() ? 1 : panel_columns;
    const float* weights = args.weights + group * filter.packed_group_size() + part.column * filter.depth();
    const int64_t per_pass = segments_per_pass(filter);
    const int64_t total = filter.segments();
    WindowPointers pointers(args, group, scratch);
    RowPointers segments[most_segments_per_pass];
    ProductBlock block{
        .segments = segments, .depth = filter.segment_depth(), .rows = part.rows, .columns = part.columns};
    block.panel_stride = filter.depth() * floats_per_depth;
    // A widely dilated window reads a third of padding or more. Elsewhere, looking for it costs more than it saves.
    block.padding =
        std::max(args.slide.x.dilation, args.slide.y.dilation) >= 4 && !filter.is_narrow() ? scratch : nullptr;
    for (int64_t first = 0; first < total; first += per_pass) {
        const bool is_last = first + per_pass >= total;
        block.segment_count = std::min(per_pass, total - first);
        pointers.fill(part, first, block.segment_count, segments);
        block.weights = weights + first * block.depth * floats_per_depth;
        block.next_weights = is_last ? weights : block.weights + per_pass * block.depth * floats_per_depth;
        block.set_pass(args.out.from(part.row, group * filter.outputs + part.column), first == 0, is_last);
        kernel(block);
    }
}

inline void run_conv(BlockKernel kernel, const ConvArgs& args) {
    const FilterShape& filter = args.filter;
    const int64_t pixels = args.slide.out_pixels();
    if (pixels == 0 || filter.outputs == 0) {
        return;
    }
    if (args.slide.is_pointwise() && filter.groups == 1 && !filter.is_narrow()) {
        run_gemm(kernel, {pixels, filter.outputs, filter.inputs, args.in, args.in_stride, args.weights, args.out,
                          args.workers});
        return;
    }
    const Workers workers = workers_for(args.workers, pixels * filter.groups * filter.outputs, filter.depth());
    const ProductSplit split(pixels, filter.outputs, workers.count);
    workers.for_each(split.count() * filter.groups, [&](int64_t index, int worker) {
        float* scratch = args.scratch + conv_scratch(filter, worker);
        conv_part(kernel, args, index % filter.groups, split[index / filter.groups], scratch);
    });
}

/// Copies `[count][channels][taps]` floats at any byte address to `[count][taps][channels]`.
inline void copy_taps_first(const void* source, int64_t count, int64_t channels, int64_t taps, float* to) {
    const auto* from = static_cast<const std::byte*>(source);
    for (int64_t item = 0; item < count; ++item) {
        for (int64_t channel = 0; channel < channels; ++channel) {
            for (int64_t tap = 0; tap < taps; ++tap, from += sizeof(float)) {
                std::memcpy(to + (item * taps + tap) * channels + channel, from, sizeof(float));
            }
        }
    }
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/conv.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
