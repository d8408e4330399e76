// The matrix product on 16-bit weights, whatever their format.
#pragma once

#include "onnxlite/backends/cpu/half/half_kernels.hpp"
#include "onnxlite/backends/cpu/product/gemm.hpp"

namespace onnxlite::detail {

/// Writes `half_packed_size` floats. `scratch` holds one panel of floats.
inline void pack_half(const HalfKernels& kernels, PackKernel pack, const UnpackedMatrix& source, float* scratch,
                      float* packed) {
    for (int64_t column = 0; column < source.columns; column += panel_columns) {
        pack(source.part(0, source.depth, column, std::min(panel_columns, source.columns - column)), scratch);
        kernels.narrow_panel(scratch, source.depth, packed + half_packed_size(source.depth, column));
    }
}

/// A block for some outputs of a product with this whole depth, still without its rows.
inline HalfBlock half_block_for(const float* weights, int64_t depth, const ProductPart& part, float* room) {
    HalfBlock block;
    block.rows = part.rows;
    block.columns = part.columns;
    block.weights = weights + half_packed_size(depth, part.column);
    block.panel_stride = half_panel_size(depth);
    block.room = room;
    return block;
}

/// Adds the block's segments, which follow those that it has added so far, to `out`. They fit one pass, or are one.
inline void add_half_segments(const HalfKernels& kernels, HalfBlock& block, int64_t segment_depth, int64_t whole_depth,
                              const ProductOutput& out) {
    const int64_t pass_depth = pass_depth_for(segment_depth, half_pass_depth);
    for (block.skipped = 0; block.skipped < segment_depth; block.skipped += pass_depth) {
        block.depth = std::min(pass_depth, segment_depth - block.skipped);
        block.first_depth = block.next_depth;
        block.next_depth = (block.first_depth + block.segment_count * block.depth) % whole_depth;
        block.set_pass(out, block.first_depth == 0, block.next_depth == 0);
        kernels.multiply(block);
    }
}

/// As many rows again as the part has, of the `rows` that start at `first`.
inline UpcomingFloats rows_after(const ProductPart& part, int64_t rows, const float* first, int64_t stride) {
    const int64_t next = part.row + part.rows;
    return next < rows ? UpcomingFloats{first + next * stride, part.rows * stride} : UpcomingFloats{};
}

inline void half_gemm_part(const HalfKernels& kernels, const GemmArgs& args, const ProductPart& part, float* room) {
    RowPointers rows;
    rows.set_strided(args.a + part.row * args.a_stride, args.a_stride, part.rows);
    HalfBlock block = half_block_for(args.packed_b, args.depth, part, room);
    block.segments = &rows;
    const UpcomingFloats next = rows_after(part, args.rows, args.a, args.a_stride);
    block.next_inputs = &next;
    block.next_input_count = args.a_stride <= 2 * args.depth && args.depth <= half_pass_depth ? 1 : 0;
    add_half_segments(kernels, block, args.depth, args.depth, args.out.from(part.row, part.column));
}

/// `packed_b` is from pack_half, with a depth of at least 1. `scratch` has `half_room` floats for each thread.
inline void run_half_gemm(const HalfKernels& kernels, const GemmArgs& args, float* scratch) {
    if (args.rows == 0 || args.columns == 0) {
        return;
    }
    const Workers workers = workers_for(args.workers, round_up(args.rows, tile_rows) * args.columns, args.depth / 2);
    const ProductSplit split(args.rows, args.columns, workers.count);
    workers.for_each(split.count(), [&](int64_t index, int worker) {
        half_gemm_part(kernels, args, split[index], scratch + worker * half_room(args.rows));
    });
}

}  // namespace onnxlite::detail
