// The microkernel under every float product and dense convolution: a block of rows times packed columns.
//
// A row is reached through pointers, one per segment of its depth, so a convolution never unfolds its input. Each
// result is summed in the same order whichever tile computes it, so splitting the work changes no bit.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "onnxlite/backends/cpu/elementwise/epilogue.hpp"
#include "onnxlite/backends/cpu/isa/vector.hpp"
#include "onnxlite/backends/cpu/product/neon_products.hpp"
#include "onnxlite/backends/cpu/product/pack.hpp"

namespace onnxlite::detail {

/// Six rows by two vectors fill sixteen registers, and six by four fill thirty-two.
inline constexpr int tile_rows = 6;

/// A tile of one vector needs more rows to hide the latency of a multiply-add.
inline constexpr int tallest_tile = 8;

/// Enough rows that fetching each weight from memory once per block is hidden, and few enough that they stay in the
/// second-level cache. A microcontroller has no cache to fill, and little stack.
inline constexpr int64_t block_rows = ONNXLITE_HAS_OS ? 12 * tile_rows : tile_rows;

/// The rows that tiles of six take. With tiles of four for the rest, at most one row is wasted.
ONNXLITE_ALWAYS_INLINE int64_t rows_in_sixes(int64_t rows) {
    constexpr int64_t rows_in_fours[tile_rows] = {0, 7, 8, 3, 4, 0};
    return std::max<int64_t>(rows - rows_in_fours[rows % tile_rows], 0);
}

/// Fills `count` pointers, `step` floats apart. Two a turn, which shows where a row has little depth.
inline void point_at(const float* first, int64_t step, int64_t count, const float** pointers) {
    int64_t i = 0;
    for (; i + 2 <= count; i += 2) {
        pointers[i] = first + i * step;
        pointers[i + 1] = first + (i + 1) * step;
    }
    if (i < count) {
        pointers[i] = first + i * step;
    }
}

ONNXLITE_ALWAYS_INLINE bool all_point_at(const float* place, const float* const* pointers, int count) {
    while (count > 0 && pointers[count - 1] == place) {
        --count;
    }
    return count == 0;
}

/// The row pointers of one segment. A tile that overhangs the block reads the spare ones.
struct RowPointers {
    const float* row[block_rows + tallest_tile];

    void repeat_last(int64_t rows) { std::fill_n(row + rows, tallest_tile, row[rows - 1]); }

    void set_strided(const float* first, int64_t stride, int64_t rows) {
        point_at(first, stride, rows, row);
        repeat_last(rows);
    }
};

/// Where the results of a product or convolution go: out = epilogue(sum + bias). Strides count floats, from one row
/// or pixel to the next. `data` overlaps neither the inputs nor the residual.
struct ProductOutput {
    float* data = nullptr;
    int64_t stride = 0;
    const float* bias = nullptr;  ///< One per column, or null.
    const Epilogue* epilogue = nullptr;
    const float* residual = nullptr;
    int64_t residual_stride = 0;
    EpilogueKernel apply_steps = nullptr;  ///< Needed with an epilogue.

    ProductOutput from(int64_t row, int64_t column) const {
        ProductOutput part = *this;
        part.data += row * stride + column;
        part.bias = bias != nullptr ? bias + column : nullptr;
        part.residual = residual != nullptr ? residual + row * residual_stride + column : nullptr;
        return part;
    }

    EpilogueHead head(bool can_add_residual) const {
        return epilogue != nullptr ? head_of(*epilogue, can_add_residual) : EpilogueHead{};
    }

    /// Applies what is left of the epilogue to the first rows and columns.
    void finish(int64_t rows, int64_t columns, int first_step = 0) const {
        if (epilogue != nullptr && first_step < epilogue->count) {
            apply_steps(*epilogue, block(rows, columns), first_step);
        }
    }

    EpilogueBlock block(int64_t rows, int64_t columns) const {
        return {data, data, residual, columns, rows, stride, stride, residual_stride};
    }
};

/// Rows that will be read soon. They need not exist.
struct UpcomingRows {
    const float* first = nullptr;
    int64_t stride = 0;
    int64_t floats = 0;  ///< Of each row.
};

struct ProductBlock {
    const RowPointers* segments = nullptr;
    int64_t segment_count = 1;
    int64_t depth = 0;  ///< Of each segment.
    int64_t rows = 0;   ///< From 1 to `block_rows`.
    int64_t columns = 0;
    const float* weights = nullptr;  ///< The first panel, at the first segment's depth.
    int64_t panel_stride = 0;
    const float* next_weights = nullptr;  ///< What will be needed after this block, to prefetch; may be null.
    /// If the weights stay in the cache: the next block's rows, dense, to prefetch in their stead.
    const float* next_rows = nullptr;
    /// If they do not: the rows of the next block or pass, of which each tile prefetches a little.
    UpcomingRows upcoming = {};
    /// For multiply_offset_block, whose one segment has depth k of a row at `row[offsets[k]]`.
    const std::ptrdiff_t* offsets = nullptr;
    /// If given, a segment of zeros. A tile skips a segment whose rows all point there.
    const float* padding = nullptr;
    ProductOutput out = {};
    bool accumulates = false;  ///< Adds to what `out` holds.

    /// Makes this one of several passes over the depth: the first adds the bias, and the last applies the epilogue.
    void set_pass(const ProductOutput& whole, bool is_first, bool is_last) {
        out = whole;
        out.bias = is_first ? whole.bias : nullptr;
        out.epilogue = is_last ? whole.epilogue : nullptr;
        accumulates = !is_first;
    }
};

/// The loops that cut a product into blocks are compiled once, and reach an instruction set through this.
using BlockKernel = void (*)(const ProductBlock&);

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/product/product_block.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/product/narrow_block.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
