// The float matrix product, out = epilogue(A B + bias), with B packed in advance or on the fly.
#pragma once

#include <algorithm>

#include "onnxlite/backends/cpu/product/pack.hpp"
#include "onnxlite/backends/cpu/product/product_block.hpp"
#include "onnxlite/backends/cpu/product/product_split.hpp"
#include "onnxlite/platform/workers.hpp"

namespace onnxlite::detail {

/// A is `rows` by `depth`, and B is `depth` by `columns`. Any of them may be zero.
struct GemmArgs {
    int64_t rows = 0;
    int64_t columns = 0;
    int64_t depth = 0;
    const float* a = nullptr;
    int64_t a_stride = 0;
    const float* packed_b = nullptr;  ///< From pack_matrix.
    ProductOutput out = {};
    Workers workers = {};
};

struct UnpackedGemmArgs {
    int64_t rows = 0;
    const float* a = nullptr;
    int64_t a_stride = 0;
    UnpackedMatrix b = {};
    ProductOutput out = {};
    float* scratch = nullptr;  ///< `unpacked_gemm_scratch` floats.
    Workers workers = {};
};

/// The most depth in one pass: a block of A and two panels then fit a second-level cache of 512 KB.
inline constexpr int64_t gemm_pass_depth = 1024;

/// So few weights stay in the second-level cache from one block of rows to the next.
inline constexpr int64_t cached_weights = 32768;

/// The piece of B that is packed at a time: 192 KB, or 2 KB on a microcontroller.
inline constexpr int64_t unpacked_pass_depth = ONNXLITE_HAS_OS ? 384 : 32;
inline constexpr int64_t unpacked_pass_columns = ONNXLITE_HAS_OS ? 128 : 16;

/// In floats.
constexpr int64_t unpacked_gemm_scratch(int64_t depth, int64_t columns, int threads) {
    return threads * packed_size(std::min(depth, unpacked_pass_depth), std::min(columns, unpacked_pass_columns));
}

/// Cuts a depth into equal passes of at most `most`, a multiple of 16.
constexpr int64_t pass_depth_for(int64_t depth, int64_t most) {
    return depth <= most ? std::max<int64_t>(depth, 1) : round_up(divide_up(depth, divide_up(depth, most)), 16);
}

inline void gemm_part(BlockKernel kernel, const GemmArgs& args, const ProductPart& part) {
    const int64_t pass_depth = pass_depth_for(args.depth, gemm_pass_depth);
    const float* weights = args.packed_b + part.column * args.depth;
    RowPointers rows;
    ProductBlock block{.segments = &rows, .rows = part.rows, .columns = part.columns};
    block.panel_stride = args.depth * panel_columns;
    const bool has_more_rows = part.row + part.rows < args.rows && args.a_stride == args.depth;
    if (has_more_rows && part.row > 0 && args.depth * args.columns <= cached_weights) {
        block.next_rows = args.a + (part.row + part.rows) * args.a_stride;
    }
    for (int64_t k = 0; k == 0 || k < args.depth; k += pass_depth) {
        const bool is_last = k + pass_depth >= args.depth;
        rows.set_strided(args.a + part.row * args.a_stride + k, args.a_stride, part.rows);
        block.depth = std::min(pass_depth, args.depth - k);
        block.weights = weights + k * panel_columns;
        block.next_weights = is_last ? weights : block.weights + pass_depth * panel_columns;
        block.upcoming = {};
        // A few blocks of rows are still in the cache from the step that wrote them.
        if (block.next_rows == nullptr && args.rows > 2 * block_rows && (has_more_rows || !is_last)) {
            const float* next = args.a + part.row * args.a_stride;
            block.upcoming = {next + (is_last ? part.rows * args.a_stride : k + pass_depth), args.a_stride, pass_depth};
        }
        block.set_pass(args.out.from(part.row, part.column), k == 0, is_last);
        kernel(block);
    }
}

inline void run_gemm(BlockKernel kernel, const GemmArgs& args) {
    if (args.rows == 0 || args.columns == 0) {
        return;
    }
    // Fewer rows than a tile take as long as a tile, because fetching the weights sets their pace.
    const Workers workers = workers_for(args.workers, round_up(args.rows, tile_rows) * args.columns, args.depth);
    const ProductSplit split(args.rows, args.columns, workers.count);
    workers.for_each(split.count(), [&](int64_t index, int /*worker*/) { gemm_part(kernel, args, split[index]); });
}

using PackKernel = void (*)(const UnpackedMatrix&, float*);

/// `part` is at most `unpacked_pass_columns` wide.
inline void unpacked_gemm_part(BlockKernel kernel, PackKernel pack, const UnpackedGemmArgs& args,
                               const ProductPart& part, float* packed) {
    const int64_t pass_depth = pass_depth_for(args.b.depth, unpacked_pass_depth);
    const ProductSplit blocks(part.rows, part.columns, 1);
    RowPointers rows;
    ProductBlock block{.segments = &rows, .columns = part.columns, .weights = packed};
    for (int64_t k = 0; k == 0 || k < args.b.depth; k += pass_depth) {
        block.depth = std::min(pass_depth, args.b.depth - k);
        block.panel_stride = block.depth * panel_columns;
        if (block.depth > 0) {
            pack(args.b.part(k, block.depth, part.column, part.columns), packed);
        }
        for (int64_t index = 0; index < blocks.count(); ++index) {
            const ProductPart band = blocks[index];
            const int64_t row = part.row + band.row;
            block.rows = band.rows;
            rows.set_strided(args.a + row * args.a_stride + k, args.a_stride, block.rows);
            // The weights have only just been packed. What follows the last rows is the next product of a batch.
            const bool is_dense = args.a_stride == block.depth && part.column == 0;
            block.next_rows = is_dense ? args.a + (row + block.rows) * args.a_stride : nullptr;
            block.set_pass(args.out.from(row, part.column), k == 0, k + pass_depth >= args.b.depth);
            kernel(block);
        }
    }
}

inline void run_unpacked_gemm(BlockKernel kernel, PackKernel pack, const UnpackedGemmArgs& args) {
    if (args.rows == 0 || args.b.columns == 0) {
        return;
    }
    constexpr int64_t rows_per_packing = 100 * tile_rows;  // Packing B again for this many rows costs under 1%.
    const Workers workers = workers_for(args.workers, round_up(args.rows, tile_rows) * args.b.columns, args.b.depth);
    const ProductSplit split(args.rows, args.b.columns, workers.count, rows_per_packing);
    workers.for_each(split.count(), [&](int64_t index, int worker) {
        float* packed = args.scratch + unpacked_gemm_scratch(args.b.depth, args.b.columns, worker);
        const ProductPart part = split[index];
        for (int64_t done = 0; done < part.columns; done += unpacked_pass_columns) {
            const int64_t columns = std::min(unpacked_pass_columns, part.columns - done);
            unpacked_gemm_part(kernel, pack, args, {part.row, part.rows, part.column + done, columns}, packed);
        }
    });
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/product/gemm.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
