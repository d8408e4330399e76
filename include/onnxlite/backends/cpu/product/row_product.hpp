// The product of very few rows with a matrix that is read where it lies: at any alignment, in either orientation,
// and only once. Memory sets the pace, so packing could only add to the time.
#pragma once

#include "onnxlite/backends/cpu/product/pack.hpp"
#include "onnxlite/backends/cpu/product/product_split.hpp"

namespace onnxlite::detail {

/// From one row more, packing a matrix for register tiles is repaid.
inline constexpr int64_t most_streamed_rows = 4;

/// A model whose matrices are smaller likely has them in a cache, where prefetching only costs.
inline constexpr int64_t least_weights_from_memory = 50000;

/// out += A B.
struct RowProduct {
    int64_t rows = 0;
    const float* a = nullptr;
    int64_t a_stride = 0;
    UnpackedMatrix b = {};
    float* out = nullptr;
    int64_t out_stride = 0;
};

using RowKernel = void (*)(const RowProduct&);

/// Threads take whole stored rows where they can, because a part of each would waste what the processor reads ahead.
/// For a matrix that is not transposed, that cuts the depth. The cuts depend on the shape alone, and so do the sums.
constexpr int64_t streamed_depth_pieces(int64_t depth, int64_t columns, bool transposed) {
    constexpr int64_t wide_row = 4096;
    const int64_t weights = depth * columns;
    if (!ONNXLITE_HAS_OS || transposed || columns > wide_row || depth < 128 || weights < (1 << 16)) {
        return 1;
    }
    // Each piece starts its streams anew, so only large matrices get many.
    return weights < (1 << 20) ? 2 : (weights < (1 << 22) ? 4 : 8);
}

/// In floats: the sums of all pieces but the first.
constexpr int64_t row_product_scratch(int64_t rows, int64_t depth, int64_t columns, bool transposed) {
    return (streamed_depth_pieces(depth, columns, transposed) - 1) * rows * round_up(columns, max_lanes);
}

/// out = A B + bias, where `bias` has a number for each column, or is null.
inline void start_row_product(RowKernel kernel, const RowProduct& product, const float* bias) {
    for (int64_t row = 0; row < product.rows; ++row) {
        float* out = product.out + row * product.out_stride;
        if (bias != nullptr) {
            std::copy_n(bias, product.b.columns, out);
        } else {
            std::fill_n(out, product.b.columns, 0.0F);
        }
    }
    if (product.b.depth > 0) {
        kernel(product);
    }
}

#if ONNXLITE_HAS_OS

/// The same on several threads. There is at least one row and one column.
inline void run_row_product(RowKernel kernel, const RowProduct& whole, const float* bias, float* scratch,
                            const Workers& available) {
    constexpr int64_t column_unit = 64;
    constexpr int64_t memory_slowdown = 4;  // Of a multiply-add that waits for its weight.
    const UnpackedMatrix& b = whole.b;
    const Workers workers = workers_for(available, whole.rows * b.columns, b.depth * memory_slowdown);
    const int64_t depths = streamed_depth_pieces(b.depth, b.columns, b.transposed);
    if (depths == 1 && workers.count == 1) {
        start_row_product(kernel, whole, bias);
        return;
    }
    const int64_t widths = std::min(divide_up<int64_t>(workers.count, depths), divide_up(b.columns, column_unit));
    const int64_t stride = round_up(b.columns, max_lanes);
    workers.for_each(depths * widths, [&](int64_t index, int /*worker*/) {
        const int64_t piece = index / widths;
        const int64_t k = piece_start(piece, depths, b.depth, 8);
        const int64_t column = piece_start(index % widths, widths, b.columns, column_unit);
        RowProduct part = whole;
        part.a += k;
        part.b = b.part(k, piece_start(piece + 1, depths, b.depth, 8) - k, column,
                        piece_start(index % widths + 1, widths, b.columns, column_unit) - column);
        part.out = (piece == 0 ? whole.out : scratch + (piece - 1) * whole.rows * stride) + column;
        part.out_stride = piece == 0 ? whole.out_stride : stride;
        start_row_product(kernel, part, piece == 0 && bias != nullptr ? bias + column : nullptr);
    });
    // Adding up the pieces is itself a product, of a row of ones.
    constexpr float ones[] = {1, 1, 1, 1, 1, 1, 1};
    for (int64_t row = 0; depths > 1 && row < whole.rows; ++row) {
        const UnpackedMatrix sums{scratch + row * stride, depths - 1, b.columns, whole.rows * stride};
        kernel({1, ones, 0, sums, whole.out + row * whole.out_stride, 0});
    }
}

#else

inline void run_row_product(RowKernel kernel, const RowProduct& whole, const float* bias, float* /*scratch*/,
                            const Workers& /*available*/) {
    start_row_product(kernel, whole, bias);
}

#endif

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/product/row_product.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
