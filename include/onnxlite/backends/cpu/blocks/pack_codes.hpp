// Brings the codes of a file into panels. Columns and depth beyond the matrix get any codes: no result depends on them.
#pragma once

#include "onnxlite/backends/cpu/blocks/block_source.hpp"
#include "onnxlite/backends/cpu/integer/quantize.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/blocks/pack_codes.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"

namespace onnxlite::detail {

/// For any order and any block.
ONNXLITE_LAZY void pack_single_codes(const BlockFormat& format, const StoredPart& codes, int64_t panel, uint8_t* to) {
    const int word_codes = 32 / format.bits;
    LineCursor lines(format, to);
    for (int64_t start = 0; start < format.depth; start += format.block) {
        for (int64_t first = start; first < start + format.padded_block(); first += word_codes) {
            uint32_t words[block_columns] = {};
            for (int k = 0; k < word_codes && first + k < format.depth; ++k) {
                for (int i = 0; i < block_columns && panel * block_columns + i < format.columns; ++i) {
                    words[i] |= codes.code(panel * block_columns + i, first + k, format.bits)
                                << (slot_of_code(k, format.bits) * format.bits);
                }
            }
            std::memcpy(lines.next(), words, sizeof words);
        }
    }
}

/// Exchanges code j of word i with code i of word j, by exchanging ever smaller squares.
template <int Bits, int Side = 16 / Bits>
ONNXLITE_ALWAYS_INLINE void transpose_codes(uint32_t* words) {
    constexpr uint32_t low_halves = 0xFFFFFFFF / ((1U << (Side * Bits)) + 1);
    ONNXLITE_UNROLL
    for (int i = 0; i < 32 / Bits; ++i) {
        if ((i & Side) == 0) {
            const uint32_t changes = ((words[i] >> (Side * Bits)) ^ words[i + Side]) & low_halves;
            words[i + Side] ^= changes;
            words[i] ^= changes << (Side * Bits);
        }
    }
    if constexpr (Side > 1) {
        transpose_codes<Bits, Side / 2>(words);
    }
}

/// For a file in which neighbouring codes belong to neighbouring columns. Several panels go down the depth together,
/// so that they use all of each cache line that they read.
template <int Bits>
void pack_codes_across(const BlockFormat& format, const StoredPart& codes, int64_t first_panel, int64_t panels,
                       uint8_t* to) {
    constexpr int side = 32 / Bits;
    const int64_t panel_bytes = format.panel_bytes();
    const int64_t padded_depth = format.blocks() * format.padded_block();
    const uint32_t sign_bits = codes.sign_bits();
    LineCursor lines(format, to);
    for (int64_t first = 0; first < padded_depth; first += side) {
        uint8_t* const line = lines.next();
        int64_t rows[side];
        for (int k = 0; k < side; ++k) {
            rows[slot_of_code(k, Bits)] =
                codes.bit_of(first_panel * block_columns, std::min(first + k, format.depth - 1)) / 8;
        }
        for (int64_t column = 0; column < panels * block_columns; column += side) {
            uint32_t words[side];
            ONNXLITE_UNROLL
            for (int i = 0; i < side; ++i) {
                const int64_t offset = rows[i] + column / side * 4;
                uint32_t word = 0;
                if (offset + 4 <= codes.size) [[likely]] {
                    std::memcpy(&word, codes.bytes + offset, 4);
                } else {
                    codes.copy_up_to(offset, 4, &word);
                }
                words[i] = word ^ sign_bits;
            }
            transpose_codes<Bits>(words);
            std::memcpy(line + column / block_columns * panel_bytes + column % block_columns * 4, words, sizeof words);
        }
    }
}

/// `to` is where the first of these panels starts.
ONNXLITE_LAZY void pack_codes(Isa isa, const BlockFormat& format, const StoredPart& codes, int64_t first_panel,
                              int64_t panels, uint8_t* to) {
    const StoredOrder& order = codes.order;
    const bool is_dense = order.bits == format.bits && (format.block % run_depth == 0 || format.blocks() == 1);
    if (is_dense && order.column_stride == 1 && order.depth_stride * order.bits % 8 == 0) {
        const auto pack = format.bits == 2   ? pack_codes_across<2>
                          : format.bits == 4 ? pack_codes_across<4>
                                             : pack_codes_across<8>;
        return pack(format, codes, first_panel, panels, to);
    }
    const bool is_along_depth = is_dense && order.depth_stride == 1 && order.column_stride * order.bits % 8 == 0;
    for (int64_t panel = first_panel; panel < first_panel + panels; ++panel, to += format.panel_bytes()) {
        if (is_along_depth) {
            dispatch(isa, [&](auto tag) { pack_codes_along(tag, format, codes, panel, to); });
        } else {
            pack_single_codes(format, codes, panel, to);
        }
    }
}

}  // namespace onnxlite::detail
