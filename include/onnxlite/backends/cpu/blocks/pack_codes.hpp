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

/// `to` is where the first of these panels starts.
ONNXLITE_LAZY void pack_codes(Isa isa, const BlockFormat& format, const StoredPart& codes, int64_t first_panel,
                              int64_t panels, uint8_t* to) {
    const StoredOrder& order = codes.order;
    const bool is_dense = order.bits == format.bits && (format.block % run_depth == 0 || format.blocks() == 1);
    if (is_dense && order.column_stride == 1 && order.depth_stride * order.bits % 8 == 0) {
        return dispatch(isa, [&](auto tag) { pack_codes_across(tag, format, codes, first_panel, panels, to); });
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
