// The sizes that tune the products on blocks, for each instruction set.
#pragma once

#include "onnxlite/backends/cpu/blocks/block_format.hpp"
#include "onnxlite/platform/isa.hpp"

namespace onnxlite::detail {

struct BlockTile {
    int rows;           ///< Of the sums that stay in registers,
    int vectors;        ///< and the vectors in each row.
    int streamed_rows;  ///< Up to this many rows, decoding the codes for each row beats unpacking them once.

    /// The columns that are unpacked together: whole panels, and whole tiles.
    constexpr int strip(int lanes) const { return vectors * lanes > block_columns ? vectors * lanes : block_columns; }
};

struct BlockTiles {
    BlockTile floats;
    BlockTile rounded;
};

/// A tile of floats fills the registers. A rounded one is smaller: its sums start anew for each group, so registers
/// are needed for scaling them, and some methods widen their operands.
constexpr BlockTiles block_tiles_of(Isa isa) {
    switch (isa) {
        case Isa::Avx512:
        case Isa::Neon:  // Its matrix instruction needs an even number of rows.
            return {.floats = {6, 4, 3}, .rounded = {4, 4, 3}};
        case Isa::Avx2:
        case Isa::Sse2:
        case Isa::Simd128:
            return {.floats = {6, 2, 3}, .rounded = {4, 2, 3}};
        default:
            return {.floats = {2, 4, 1}, .rounded = {2, 2, 1}};
    }
}

/// No tile is larger, so that scratch memory does not depend on the instruction set.
inline constexpr int most_tile_rows = 6;
inline constexpr int most_strip_columns = 64;

/// The rows that share one unpacking of the weights, which then takes about 2% of the time.
inline constexpr int64_t block_batch_rows = 192;

/// Of unpacked weights. Beside them, the inputs and sums of a tile fit a first-level cache of 32 kB.
inline constexpr int64_t block_chunk_bytes = 24576;

/// How far ahead a stream asks for its weights: about what memory delivers while one request is under way, twice.
inline constexpr int block_prefetch_bytes = 4096;

}  // namespace onnxlite::detail
