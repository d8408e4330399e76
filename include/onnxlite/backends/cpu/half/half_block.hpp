// What a 16-bit format must supply so that products, convolutions and attention can use it: a way to pack a panel of
// weights, and a way to multiply a block. Tensors stay float, and the block's kernel rounds its rows as it reads them.
#pragma once

#include "onnxlite/backends/cpu/product/product_block.hpp"

namespace onnxlite::detail {

/// In floats: `panel_columns` columns of 16-bit weights, in the format's own order, after one float for each column.
/// A format of narrow range keeps scales there. The spare line also keeps panels out of each other's cache sets.
constexpr int64_t half_panel_size(int64_t depth) {
    return panel_columns + round_up(depth, 8) * panel_columns / 2;
}

constexpr int64_t half_packed_size(int64_t depth, int64_t columns) {
    return divide_up(columns, panel_columns) * half_panel_size(depth);
}

/// The most depth that the segments of one block have together.
inline constexpr int64_t half_pass_depth = 1024;

/// From one rounded row to the next, in 16-bit numbers. It is constant, so that a tile needs one pointer for all rows.
inline constexpr int64_t half_row_stride = half_pass_depth + 32;

/// In floats: room for the rounded rows of any block of a product with so many, and for a tile that overhangs them.
constexpr int64_t half_room(int64_t rows) {
    return round_up(std::min(rows, block_rows), 12) * half_row_stride / 2;
}

/// Floats that the next block will round. They need not exist.
struct UpcomingFloats {
    const float* first = nullptr;
    int64_t count = 0;
};

/// `weights` is the start of the first panel, whatever the depth. `offsets`, `padding` and what the float kernel
/// prefetches by are not read.
struct HalfBlock : ProductBlock {
    int64_t skipped = 0;      ///< Floats at the start of each segment that earlier passes took.
    int64_t first_depth = 0;  ///< Where in the panels the first segment starts. It may be odd.
    int64_t next_depth = 0;   ///< The same for the block that follows, to prefetch.
    float* room = nullptr;    ///< `half_room` floats, which hold anything.

    /// Rounding does too little to hide the wait for memory, so multiplying should fetch these.
    const UpcomingFloats* next_inputs = nullptr;
    int64_t next_input_count = 0;
};

struct HalfKernels {
    /// From one panel as pack_matrix writes it, to `half_panel_size(depth)` floats.
    void (*narrow_panel)(const float* panel, int64_t depth, float* narrowed) = nullptr;

    /// The depth is at least 1. Each result must not depend on the other rows and columns of its block.
    void (*multiply)(const HalfBlock& block) = nullptr;
};

}  // namespace onnxlite::detail
