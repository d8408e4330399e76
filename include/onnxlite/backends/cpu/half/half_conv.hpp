// Dense, grouped and joined convolution on 16-bit weights. Each group has its own panels, from pack_half.
#pragma once

#include "onnxlite/backends/cpu/half/half_gemm.hpp"
#include "onnxlite/backends/cpu/product/joined_gemm.hpp"

namespace onnxlite::detail {

/// In floats, for each thread.
constexpr int64_t half_conv_scratch(const Slide& slide, const FilterShape& filter) {
    return half_room(slide.out_pixels()) + conv_scratch(filter, 1);
}

/// Adds `count` segments, as many at a time as fit a pass. `fill(first, count, segments)` points at them.
template <class Fill>
void add_half_passes(const HalfKernels& kernels, HalfBlock block, int64_t count, int64_t most, int64_t depth,
                     const ProductOutput& out, const Fill& fill) {
    const int64_t per_pass = divide_up(count, divide_up(count, std::clamp<int64_t>(half_pass_depth / depth, 1, most)));
    RowPointers segments[most_segments_per_pass];
    block.segments = segments;
    for (int64_t first = 0; first < count; first += per_pass) {
        block.segment_count = std::min(per_pass, count - first);
        fill(first, block.segment_count, segments);
        add_half_segments(kernels, block, depth, count * depth, out);
    }
}

/// The input that the windows of the next part reach, and those of this one do not.
inline UpcomingFloats input_after(const ConvArgs& args, const ProductPart& part) {
    const Slide& slide = args.slide;
    const auto end_of_window = [&](int64_t pixel) {
        const int64_t line =
            slide.source_line(slide.place_of(pixel / slide.x.out), slide.z.kernel - 1, slide.y.kernel - 1);
        const int64_t last = line * slide.x.in + slide.x.source(pixel % slide.x.out, slide.x.kernel - 1);
        return std::clamp<int64_t>(last, 0, slide.in_pixels());
    };
    const int64_t first = end_of_window(part.row + part.rows - 1);
    const int64_t count = end_of_window(part.row + 2 * part.rows - 1) - first;
    return count > 0 ? UpcomingFloats{args.in + first * args.in_stride, count * args.in_stride} : UpcomingFloats{};
}

ONNXLITE_LAZY void run_half_conv(const HalfKernels& kernels, const ConvArgs& args) {
    const FilterShape& filter = args.filter;
    const int64_t pixels = args.slide.out_pixels();
    if (pixels == 0 || (args.slide.is_pointwise() && filter.groups == 1)) {
        run_half_gemm(
            kernels,
            {pixels, filter.outputs, filter.inputs, args.in, args.in_stride, args.weights, args.out, args.workers},
            args.scratch);
        return;
    }
    const Workers workers = workers_for(args.workers, pixels * filter.groups * filter.outputs, filter.depth() / 2);
    const ProductSplit split(pixels, filter.outputs, workers.count);
    workers.for_each(split.count() * filter.groups, [&](int64_t index, int worker) {
        const int64_t group = index % filter.groups;
        const ProductPart part = split[index / filter.groups];
        float* room = args.scratch + worker * half_conv_scratch(args.slide, filter);
        WindowPointers pointers(args, group, room + half_room(pixels));
        const float* weights = args.weights + group * half_packed_size(filter.depth(), filter.outputs);
        HalfBlock block = half_block_for(weights, filter.depth(), part, room);
        const UpcomingFloats next =
            filter.groups == 1 && filter.taps() > 1 ? input_after(args, part) : UpcomingFloats{};
        block.next_inputs = &next;
        block.next_input_count = 1;
        add_half_passes(kernels, block, filter.segments(), segments_per_pass(filter), filter.segment_depth(),
                        args.out.from(part.row, group * filter.outputs + part.column),
                        [&](int64_t first, int64_t count, RowPointers* to) { pointers.fill(part, first, count, to); });
    });
}

/// `scratch` has `half_room` floats for each thread.
ONNXLITE_LAZY void run_half_joined_gemm(const HalfKernels& kernels, const JoinedGemmArgs& args, float* scratch) {
    const GemmArgs& gemm = args.gemm;
    const Workers workers = workers_for(gemm.workers, gemm.rows * gemm.columns, gemm.depth / 2);
    const ProductSplit split(gemm.rows, gemm.columns, workers.count);
    workers.for_each(split.count(), [&](int64_t index, int worker) {
        const ProductPart part = split[index];
        const auto fill = [&](int64_t first, int64_t count, RowPointers* to) {
            for (int64_t i = first; i < first + count; ++i) {
                to[i - first].set_strided(args.pieces[i] + part.row * args.strides[i], args.strides[i], part.rows);
            }
        };
        UpcomingFloats next[most_segments_per_pass];
        int64_t sources = 0;
        for (int64_t i = 0; i < args.count; ++i) {
            // Pieces that follow each other in a row are fetched together.
            if (i == 0 || args.pieces[i] != args.pieces[i - 1] + gemm.depth / args.count) {
                next[sources++] = rows_after(part, gemm.rows, args.pieces[i], args.strides[i]);
            }
        }
        HalfBlock block = half_block_for(gemm.packed_b, gemm.depth, part, scratch + worker * half_room(gemm.rows));
        block.next_inputs = next;
        block.next_input_count = sources;
        add_half_passes(kernels, block, args.count, args.count, gemm.depth / args.count,
                        gemm.out.from(part.row, part.column), fill);
    });
}

}  // namespace onnxlite::detail
