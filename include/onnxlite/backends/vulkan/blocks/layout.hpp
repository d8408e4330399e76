// How quantised blocks lie on the device, and the operator that packs them so.
//
// Thirty-two columns form a panel. It has their codes in *pieces* of 16 bytes along the depth, then their scales, and
// then any zero points. Each of the three is [piece or block, column], so neighbouring threads read neighbouring bytes.
// Code k of a word is its k-th lowest field.
#pragma once

#include "onnxlite/backends/cpu/blocks/block_operators.hpp"

namespace onnxlite::detail::gpu {

struct BlockLayout {
    static constexpr int64_t panel_columns = 32;
    static constexpr int64_t piece_bytes = 16;

    BlockFormat format;

    constexpr int64_t panels() const { return divide_up(format.columns, panel_columns); }
    constexpr int64_t piece_codes() const { return piece_bytes * 8 / format.bits; }
    constexpr int64_t pieces() const { return divide_up(format.depth, piece_codes()); }
    constexpr int zero_bytes() const {
        return format.zeros == ZeroPoints::Floats ? 4 : format.zeros == ZeroPoints::Codes ? 1 : 0;
    }

    /// In bytes, within a panel.
    constexpr int64_t scales_start() const { return pieces() * panel_columns * piece_bytes; }
    constexpr int64_t zeros_start() const {
        return scales_start() + format.blocks() * panel_columns * format.scale_bytes;
    }

    /// Any run of panels can be bound by itself.
    constexpr int64_t panel_bytes() const {
        return round_up(zeros_start() + format.blocks() * panel_columns * zero_bytes(), device_alignment);
    }
};

/// It takes the inputs and the spec of the CPU's PackBlocks. No weight changes its value or its number of bits.
struct PackDeviceBlocks {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "PackDeviceBlocks",
        .inputs = "codes:tensor scales:tensor zero_points:tensor?",
        .outputs = "packed:uint32",
        .unaligned = 0b111,
    };

    using Spec = PackBlocks::Spec;
    using Params = Spec;

    static constexpr bool infer(InferContext& context) {
        const BlockLayout layout{context.spec<Spec>().format};
        context.output().set_shape(Shape{layout.panels() * layout.panel_bytes() / 4});
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) { return PackBlocks::plan(context, params); }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const BlockLayout layout{params.format};
        const BlockSource source = PackBlocks::source_of(params, context);
        context.workers().for_ranges(layout.panels(), layout.panel_bytes(), [&](int64_t first, int64_t end, int) {
            for (int64_t index = first; index < end; ++index) {
                uint8_t* panel = context.output<uint8_t>() + index * layout.panel_bytes();
                std::memset(panel, 0, static_cast<size_t>(layout.panel_bytes()));
                const int64_t start = index * BlockLayout::panel_columns;
                for (int64_t i = 0; i < std::min(BlockLayout::panel_columns, params.format.columns - start); ++i) {
                    pack_column_codes(layout, source.codes, start + i, panel + i * BlockLayout::piece_bytes);
                    pack_column_factors(layout, source, start + i, panel);
                }
            }
        });
    }

private:
    static void pack_column_codes(const BlockLayout& layout, const StoredPart& codes, int64_t column, uint8_t* to) {
        const int bits = layout.format.bits;
        const int64_t piece_codes = layout.piece_codes();
        const bool is_dense =
            codes.order.bits == bits && codes.order.depth_stride == 1 && codes.bit_of(column, 0) % 8 == 0;
        for (int64_t first = 0; first < layout.format.depth; first += piece_codes) {
            const int64_t count = std::min(piece_codes, layout.format.depth - first);
            std::array<uint32_t, 4> piece = {};
            if (is_dense && count == piece_codes) {
                std::memcpy(piece.data(), codes.bytes + codes.bit_of(column, first) / 8, sizeof piece);
                for (uint32_t& word : piece) {
                    word ^= static_cast<uint32_t>(codes.sign_bits());
                }
            } else {
                for (int64_t k = 0; k < count; ++k) {
                    piece[static_cast<size_t>(k * bits / 32)] |= codes.code(column, first + k, bits) << (k * bits % 32);
                }
            }
            std::memcpy(to, piece.data(), sizeof piece);
            to += BlockLayout::panel_columns * BlockLayout::piece_bytes;
        }
    }

    static void pack_column_factors(const BlockLayout& layout, const BlockSource& source, int64_t column,
                                    uint8_t* panel) {
        const BlockFormat& format = layout.format;
        uint8_t* scales = panel + layout.scales_start();
        uint8_t* zeros = panel + layout.zeros_start();
        for (int64_t block = 0, blocks = format.blocks(); block < blocks; ++block) {
            const int64_t at = block * BlockLayout::panel_columns + column % BlockLayout::panel_columns;
            const uint8_t* scale = source.scales.bytes + source.scales.bit_of(column, block) / 8;
            format.scale_bytes == 2 ? std::memcpy(scales + 2 * at, scale, 2) : std::memcpy(scales + 4 * at, scale, 4);
            if (format.zeros == ZeroPoints::Floats) {
                std::memcpy(zeros + 4 * at, source.zeros.bytes + source.zeros.bit_of(column, block) / 8, 4);
            } else if (format.zeros == ZeroPoints::Codes) {
                zeros[at] = static_cast<uint8_t>(source.zeros.code(column, block, format.bits));
            }
        }
    }
};

}  // namespace onnxlite::detail::gpu
