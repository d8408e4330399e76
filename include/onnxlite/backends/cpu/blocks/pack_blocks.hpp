// Packs the blocks of a file into the format of block_format.hpp. No weight changes its value or its number of bits.
#pragma once

#include "onnxlite/backends/cpu/blocks/pack_codes.hpp"
#include "onnxlite/platform/workers.hpp"

namespace onnxlite::detail {

/// How many low bits of a float's significand a float16 has no room for, given the float's biased exponent.
constexpr uint32_t bits_beyond_half(uint32_t exponent) {
    return exponent > 112 ? 13 : 126 - exponent;
}

/// Whether the float with these bits is also a finite float16.
constexpr bool is_exact_half(uint32_t bits) {
    const uint32_t exponent = (bits >> 23) & 0xFF;
    if (exponent < 103 || exponent > 142) {
        return (bits << 1) == 0;
    }
    return (bits & ((1U << bits_beyond_half(exponent)) - 1)) == 0;
}

/// Only if `is_exact_half`.
constexpr uint16_t as_exact_half(uint32_t bits) {
    const uint32_t exponent = (bits >> 23) & 0xFF;
    uint32_t magnitude = ((bits & 0x7FFFFFFF) >> 13) - (112 << 10);
    if (exponent <= 112) {
        magnitude = exponent == 0 ? 0 : ((bits & 0x7FFFFF) | 0x800000) >> bits_beyond_half(exponent);
    }
    return static_cast<uint16_t>(magnitude | ((bits >> 16) & 0x8000));
}

ONNXLITE_LAZY
class BlockPacker {
public:
    BlockPacker(const BlockFormat& planned, const BlockSource& source) : format_(planned), source_(source) {
        if (format_.scale_bytes == 4 && are_scales_halves()) {
            format_.scale_bytes = 2;
        }
        if (format_.zeros == ZeroPoints::Codes && are_zeros_centred()) {
            format_.zeros = ZeroPoints::Centre;
        }
    }

    /// `packed` has the room that the planned format needs.
    void pack(Isa isa, const Workers& workers, uint8_t* packed) const {
        std::memcpy(packed, &format_, sizeof format_);
        const int64_t panel_bytes = format_.panel_bytes();
        // Where columns lie side by side, this many panels share each cache line of the file.
        const int64_t batch_panels = source_.codes.order.column_stride == 1 ? 32 / format_.bits : 1;
        workers.for_ranges(format_.panels(), 4 * panel_bytes, [&](int64_t first, int64_t end, int /*worker*/) {
            for (; first < end; first += batch_panels) {
                const int64_t count = std::min(batch_panels, end - first);
                uint8_t* const to = packed + PackedBlocks::header_bytes + first * panel_bytes;
                pack_codes(isa, format_, source_.codes, first, count, to);
                for (int64_t i = 0; i < count; ++i) {
                    pack_scales(first + i, to + i * panel_bytes);
                    pack_zeros(first + i, to + i * panel_bytes + block_columns * format_.scale_bytes);
                }
            }
        });
    }

private:
    bool are_scales_halves() const {
        for (int64_t index = 0; index < source_.scales.size / 4; ++index) {
            if (!is_exact_half(source_.scales.element<uint32_t>(index))) {
                return false;
            }
        }
        return true;
    }

    bool are_zeros_centred() const {
        const int64_t blocks = format_.blocks();
        for (int64_t column = 0; column < format_.columns; ++column) {
            for (int64_t block = 0; block < blocks; ++block) {
                if (source_.zeros.code(column, block, format_.bits) != static_cast<uint32_t>(format_.centre())) {
                    return false;
                }
            }
        }
        return true;
    }

    /// Writes `read(column, block)` into each record of a panel. The last column stands in for those beyond it.
    void fill(int64_t panel, uint8_t* to, const auto& read) const {
        const int64_t blocks = format_.blocks();
        const int64_t record_bytes = format_.record_bytes();
        for (int i = 0; i < block_columns; ++i) {
            const int64_t column = std::min(panel * block_columns + i, format_.columns - 1);
            for (int64_t block = 0; block < blocks; ++block) {
                const auto value = read(column, block);
                std::memcpy(to + block * record_bytes + i * static_cast<int64_t>(sizeof value), &value, sizeof value);
            }
        }
    }

    /// A copy of the part, since each byte that is stored would make the compiler read it again.
    template <class T>
    static auto reader_of(const StoredPart& part) {
        return [part](int64_t column, int64_t block) {
            return part.element<T>(column * part.order.column_stride + block * part.order.depth_stride);
        };
    }

    void pack_scales(int64_t panel, uint8_t* to) const {
        const auto read_float = reader_of<uint32_t>(source_.scales);
        if (source_.scales.order.bits == 16) {
            fill(panel, to, reader_of<uint16_t>(source_.scales));
        } else if (format_.scale_bytes == 2) {
            fill(panel, to, [=](int64_t column, int64_t block) { return as_exact_half(read_float(column, block)); });
        } else {
            fill(panel, to, read_float);
        }
    }

    void pack_zeros(int64_t panel, uint8_t* to) const {
        if (format_.zeros == ZeroPoints::Floats) {
            fill(panel, to, reader_of<uint32_t>(source_.zeros));
        } else if (format_.zeros == ZeroPoints::Codes) {
            fill(panel, to, [zeros = source_.zeros, bits = format_.bits](int64_t column, int64_t block) {
                return static_cast<uint8_t>(zeros.code(column, block, bits));
            });
        }
    }

    BlockFormat format_;
    BlockSource source_;
};

}  // namespace onnxlite::detail
