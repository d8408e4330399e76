// Turns a matrix of bytes round, eight rows at a time in ordinary registers. The plane's rows are contiguous in the
// source, and its columns in the destination.
#pragma once

#include "onnxlite/ops/loops/copy.hpp"
#include "onnxlite/platform/target.hpp"

namespace onnxlite::detail {

/// Exchanges the upper `Bits` of each group in one row with the lower ones in the row `Bits / 8` further on.
template <int Bits, int Rows = 8>
ONNXLITE_ALWAYS_INLINE void exchange_bit_groups(uint64_t* rows, uint64_t lower) {
    ONNXLITE_UNROLL
    for (int i = 0; i < Rows; ++i) {
        if ((i & (Bits / 8)) == 0) {
            const uint64_t changed = ((rows[i] >> Bits) ^ rows[i + Bits / 8]) & lower;
            rows[i] ^= changed << Bits;
            rows[i + Bits / 8] ^= changed;
        }
    }
}

ONNXLITE_ALWAYS_INLINE void transpose_byte_tile(std::byte* to, int64_t to_step, const std::byte* from,
                                                int64_t from_step) {
    uint64_t rows[8];
    ONNXLITE_UNROLL
    for (int i = 0; i < 8; ++i) {
        std::memcpy(&rows[i], from + i * from_step, sizeof rows[i]);
    }
    exchange_bit_groups<8>(rows, 0x00FF00FF00FF00FF);
    exchange_bit_groups<16>(rows, 0x0000FFFF0000FFFF);
    exchange_bit_groups<32>(rows, 0x00000000FFFFFFFF);
    ONNXLITE_UNROLL
    for (int i = 0; i < 8; ++i) {
        std::memcpy(to + i * to_step, &rows[i], sizeof rows[i]);
    }
}

/// For two to four rows, as a picture has colours: four bytes of each of eight columns at a time.
template <class = void>
void split_byte_channels(std::byte* to, const std::byte* from, const CopyPlane& plane) {
    const CopyAxis rows = plane.rows;
    const CopyAxis columns = plane.columns;
    int64_t column = 0;
    for (; column + 8 < columns.size; column += 8) {  // The last column may not have four bytes.
        uint64_t words[4];
        ONNXLITE_UNROLL
        for (int i = 0; i < 4; ++i) {
            uint32_t low = 0;
            uint32_t high = 0;
            std::memcpy(&low, from + (column + i) * columns.from, sizeof low);
            std::memcpy(&high, from + (column + i + 4) * columns.from, sizeof high);
            words[i] = uint64_t{high} << 32 | low;
        }
        exchange_bit_groups<8, 4>(words, 0x00FF00FF00FF00FF);
        exchange_bit_groups<16, 4>(words, 0x0000FFFF0000FFFF);
        ONNXLITE_UNROLL
        for (int i = 0; i < 4; ++i) {
            const uint64_t word = words[i];
            if (i < rows.size) {
                std::memcpy(to + i * rows.to + column, &word, sizeof word);
            }
        }
    }
    copy_plane_of<1>(to + column, from + column * columns.from, {rows, {columns.size - column, columns.from, 1}, 1});
}

/// For single bytes, in tiles of 8 by 8. Neither side is shorter.
template <class = void>
void transpose_bytes(std::byte* to, const std::byte* from, const CopyPlane& plane) {
    constexpr int64_t side = 8;
    constexpr int64_t band = 64;
    const CopyAxis rows = plane.rows;
    const CopyAxis columns = plane.columns;
    for (int64_t first = 0; first < columns.size; first += band) {
        for (int64_t next_row = 0; next_row < rows.size; next_row += side) {
            const int64_t row = std::min(next_row, rows.size - side);
            for (int64_t next = first; next < std::min(first + band, columns.size); next += side) {
                const int64_t column = std::min(next, columns.size - side);
                transpose_byte_tile(to + row * rows.to + column, rows.to, from + column * columns.from + row,
                                    columns.from);
            }
        }
    }
}

}  // namespace onnxlite::detail
