// A product whose rows are made of pieces that lie in different buffers, so that they need not be concatenated first.
#pragma once

#include <algorithm>

#include "onnxlite/backends/cpu/conv/conv.hpp"

namespace onnxlite::detail {

/// The pieces all have the depth `gemm.depth / count`; `gemm.a` is not read. There is at least one row and column.
struct JoinedGemmArgs {
    GemmArgs gemm = {};
    int64_t count = 0;
    const float* pieces[most_segments_per_pass] = {};
    int64_t strides[most_segments_per_pass] = {};
};

inline void run_joined_gemm(BlockKernel kernel, const JoinedGemmArgs& args) {
    const GemmArgs& gemm = args.gemm;
    const Workers workers = workers_for(gemm.workers, gemm.rows * gemm.columns, gemm.depth);
    const ProductSplit split(gemm.rows, gemm.columns, workers.count);
    workers.for_each(split.count(), [&](int64_t index, int /*worker*/) {
        const ProductPart part = split[index];
        RowPointers segments[most_segments_per_pass];
        for (int64_t i = 0; i < args.count; ++i) {
            segments[i].set_strided(args.pieces[i] + part.row * args.strides[i], args.strides[i], part.rows);
        }
        kernel({.segments = segments,
                .segment_count = args.count,
                .depth = gemm.depth / args.count,
                .rows = part.rows,
                .columns = part.columns,
                .weights = gemm.packed_b + part.column * gemm.depth,
                .panel_stride = gemm.depth * panel_columns,
                .out = gemm.out.from(part.row, part.column)});
    });
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/product/joined_gemm.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
