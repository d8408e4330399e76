// The packed form of float16 products on Arm, and how rows are rounded for them.
//
// Float16 ends at 65504, so each row of inputs and each column of weights is first multiplied by a power of two, which
// rounds nothing. That brings the largest input just below 32 and the largest weight just below 16. No sum of 64
// products can then overflow, and a number keeps all 11 bits unless its row or column has one 100,000 times as large.
#pragma once

#include "onnxlite/backends/cpu/half/half_block.hpp"

#if ONNXLITE_HAS_NEON

namespace onnxlite::detail::isa_neon {

inline constexpr int input_bits = 5;
inline constexpr int weight_bits = 4;

/// Sums move into floats after so many depths. Their rounding is then no worse than that of bfloat16's operands.
inline constexpr int64_t float16_run = 64;

inline constexpr int64_t float16_row_bytes = 2 * half_row_stride;

/// Two powers of two whose product is one.
struct Scaling {
    float down;
    float up;

    /// Takes numbers up to one with this exponent field below 2 to the `bits`. Infinity and NaN stay what they are.
    ONNXLITE_ALWAYS_INLINE Scaling(uint32_t exponent, uint32_t bits)
        : down(std::bit_cast<float>((253 + bits - std::max(exponent, bits)) << 23)),
          up(std::bit_cast<float>((std::max(exponent, bits) + 1 - bits) << 23)) {}
};

ONNXLITE_ALWAYS_INLINE void store_float16(void* to, Vec low, Vec high) {
    vst1q_u8(static_cast<uint8_t*>(to), vreinterpretq_u8_f16(vcvt_high_f16_f32(vcvt_f16_f32(low), high)));
}

/// The columns' factors come first, then the 16 weights of each depth.
template <class Tag>
void narrow_panel(const float* panel, int64_t depth, float* narrowed) {
    for (int64_t first = 0; first < panel_columns; first += 2 * lanes) {
        uint32x4_t largest[2] = {vdupq_n_u32(0), vdupq_n_u32(0)};
        for (int64_t k = 0; k < depth; ++k) {
            const float* line = panel + k * panel_columns + first;
            largest[0] = vmaxq_u32(largest[0], vreinterpretq_u32_f32(absolute(load(line))));
            largest[1] = vmaxq_u32(largest[1], vreinterpretq_u32_f32(absolute(load(line + lanes))));
        }
        float down[2 * lanes];
        for (int i = 0; i < 2 * lanes; ++i) {
            const Scaling scaling(largest[i / lanes][i % lanes] >> 23, weight_bits);
            down[i] = scaling.down;
            narrowed[first + i] = scaling.up;
        }
        for (int64_t k = 0; k < round_up(depth, 8); ++k) {
            const auto scaled = [&](int i) {
                return k < depth ? load(panel + k * panel_columns + first + i) * load(down + i) : zeros();
            };
            store_float16(narrowed + panel_columns + (k * panel_columns + first) / 2, scaled(0), scaled(lanes));
        }
    }
}

/// Calls `body(k, low, high)` on each eight floats, with zeros after the last.
template <class Body>
ONNXLITE_ALWAYS_INLINE void for_each_eight(const float* from, int64_t count, const Body& body) {
    int64_t k = 0;
    for (; k + 16 <= count; k += 16) {
        body(k, load(from + k), load(from + k + 4));
        body(k + 8, load(from + k + 8), load(from + k + 12));
    }
    for (; k < count; k += 8) {
        body(k, load_up_to(from + k, count - k), count - k > 4 ? load_up_to(from + k + 4, count - k - 4) : zeros());
    }
}

/// Joins the segments of each row in the room, and gives the factor of each. Zeros fill up the eight depths at either
/// end, so that the rows start where a turn's weights do.
template <class Tag>
ONNXLITE_NOINLINE void round_rows(const HalfBlock& given, float* factors) {
    const HalfBlock block = given;  // Vector stores may alias anything.
    for (int64_t row = 0; row < block.rows; ++row) {
        uint16x8_t largest = vdupq_n_u16(0);  // Of the high halves, without their signs.
        for (int64_t segment = 0; segment < block.segment_count; ++segment) {
            for_each_eight(block.segments[segment].row[row] + block.skipped, block.depth, [&](int64_t, Vec a, Vec b) {
                const uint16x8_t high = vuzp2q_u16(vreinterpretq_u16_f32(a), vreinterpretq_u16_f32(b));
                largest = vmaxq_u16(largest, vaddq_u16(high, high));
            });
        }
        const Scaling scaling(vmaxvq_u16(largest) >> 8U, input_bits);
        const Vec down = splat(scaling.down);
        factors[row] = scaling.up;

        std::byte* to = reinterpret_cast<std::byte*>(block.room) + row * float16_row_bytes;
        std::memset(to, 0, 16);
        to += 2 * (block.first_depth & 7);
        for (int64_t segment = 0; segment < block.segment_count; ++segment, to += 2 * block.depth) {
            for_each_eight(block.segments[segment].row[row] + block.skipped, block.depth,
                           [&](int64_t k, Vec a, Vec b) { store_float16(to + 2 * k, a * down, b * down); });
        }
        std::memset(to, 0, 16);
    }
}

}  // namespace onnxlite::detail::isa_neon

#endif
