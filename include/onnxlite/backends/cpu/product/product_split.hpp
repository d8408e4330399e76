// Cuts the outputs of a product into tasks. The depth is never cut between threads, so their number changes no bit.
#pragma once

#include <algorithm>

#include "onnxlite/backends/cpu/product/product_block.hpp"
#include "onnxlite/platform/workers.hpp"

namespace onnxlite::detail {

/// A rectangle of a product's outputs.
struct ProductPart {
    int64_t row = 0;
    int64_t rows = 0;
    int64_t column = 0;  ///< The start of a panel.
    int64_t columns = 0;
};

/// Where piece `index` starts when `size` is cut into `pieces` that are nearly equal and start at multiples of `unit`.
constexpr int64_t piece_start(int64_t index, int64_t pieces, int64_t size, int64_t unit) {
    return index == 0 || index == pieces ? (index == 0 ? 0 : size) : index * divide_up(size, unit) / pieces * unit;
}

/// No threads for less work than repays handing it over, which takes about a microsecond.
inline Workers workers_for(const Workers& workers, int64_t outputs, int64_t cost_per_output) {
    constexpr int64_t least_multiply_adds = 1 << 17;
    return workers.count > 1 && outputs >= least_multiply_adds / (cost_per_output + 1) ? workers : Workers{};
}

class ProductSplit {
public:
    /// No part has more than `most_rows` rows, a multiple of `tile_rows`. There is at least one row and one column.
    ProductSplit(int64_t rows, int64_t columns, int threads, int64_t most_rows = block_rows)
        : rows_(rows), columns_(columns), row_pieces_(divide_up(rows, most_rows)) {
        if (threads == 1) {
            return;
        }
        const int64_t wanted = threads * tasks_per_thread;
        column_pieces_ = std::min(divide_up(wanted, row_pieces_), divide_up(columns, column_unit));
        if (row_pieces_ * column_pieces_ < wanted) {
            const int64_t even = round_up(row_pieces_, threads);
            row_pieces_ = std::min(even, divide_up(rows, tile_rows));
        }
    }

    int64_t count() const { return row_pieces_ * column_pieces_; }

    /// Neighbouring parts go to one thread, so they share the larger operand.
    ProductPart operator[](int64_t index) const {
        const bool by_columns = columns_ > rows_;
        const int64_t i = by_columns ? index % row_pieces_ : index / column_pieces_;
        const int64_t j = by_columns ? index / row_pieces_ : index % column_pieces_;
        const int64_t row = piece_start(i, row_pieces_, rows_, tile_rows);
        const int64_t column = piece_start(j, column_pieces_, columns_, column_unit);
        return {row, piece_start(i + 1, row_pieces_, rows_, tile_rows) - row, column,
                piece_start(j + 1, column_pieces_, columns_, column_unit) - column};
    }

private:
    static constexpr int64_t tasks_per_thread = 8;  // The last task is then a small part of a thread's work.
    static constexpr int64_t column_unit = 64;      // The widest tile.

    int64_t rows_;
    int64_t columns_;
    int64_t row_pieces_;
    int64_t column_pieces_ = 1;
};

}  // namespace onnxlite::detail
