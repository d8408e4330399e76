// The vocabulary for 8-bit integers on NEON. scalar_integer.hpp says what each word means.
#pragma once

#include <cstring>

#include "onnxlite/backends/cpu/isa/neon.hpp"
#include "onnxlite/backends/cpu/isa/neon_extensions.hpp"
#include "onnxlite/backends/cpu/isa/neon_lanes.hpp"
#include "onnxlite/ops/loops/byte_coding.hpp"

#if ONNXLITE_HAS_NEON

namespace onnxlite::detail::isa_neon {

inline constexpr int byte_vectors = 4;

// clang-format off
ONNXLITE_ALWAYS_INLINE IVec load_int(const uint32_t* from) { return vreinterpretq_s32_u32(vld1q_u32(from)); }
ONNXLITE_ALWAYS_INLINE void store_int(uint32_t* to, IVec v) { vst1q_u32(to, vreinterpretq_u32_s32(v)); }
ONNXLITE_ALWAYS_INLINE Vec at_least(Vec v, Vec low) { return select(is_less(low, v), v, low); }
// clang-format on

ONNXLITE_ALWAYS_INLINE void widen_bytes(const uint8_t* from, uint8_t flip, IVec* to) {
    const uint8x16_t bytes = veorq_u8(vld1q_u8(from), vdupq_n_u8(flip));
    const int16x8_t low = vreinterpretq_s16_u16(vmovl_u8(vget_low_u8(bytes)));
    const int16x8_t high = vreinterpretq_s16_u16(vmovl_high_u8(bytes));
    to[0] = vmovl_s16(vget_low_s16(low));
    to[1] = vmovl_high_s16(low);
    to[2] = vmovl_s16(vget_low_s16(high));
    to[3] = vmovl_high_s16(high);
}

ONNXLITE_ALWAYS_INLINE void narrow_bytes(const IVec* from, uint8_t flip, uint8_t* to) {
    const int16x8_t low = vuzp1q_s16(vreinterpretq_s16_s32(from[0]), vreinterpretq_s16_s32(from[1]));
    const int16x8_t high = vuzp1q_s16(vreinterpretq_s16_s32(from[2]), vreinterpretq_s16_s32(from[3]));
    vst1q_u8(to, veorq_u8(vuzp1q_u8(vreinterpretq_u8_s16(low), vreinterpretq_u8_s16(high)), vdupq_n_u8(flip)));
}

/// The steps are results of arithmetic, so a NaN among them is quiet, and FMAXNM gives the lowest code for it.
ONNXLITE_ALWAYS_INLINE void store_codes(Tag /*tag*/, const Vec* steps, const ByteCoding& coding, uint8_t* to) {
    const Vec low = splat(static_cast<float>(coding.low - coding.zero));
    const Vec high = splat(static_cast<float>(coding.high - coding.zero));
    const auto rounded = [&](int i) {  // To even, in the low bits.
        return vreinterpretq_u16_f32(minimum(vmaxnmq_f32(steps[i], low), high) + splat(0x1.8p23F));
    };
    const uint8x16_t bytes = vuzp1q_u8(vreinterpretq_u8_u16(vuzp1q_u16(rounded(0), rounded(1))),
                                       vreinterpretq_u8_u16(vuzp1q_u16(rounded(2), rounded(3))));
    vst1q_u8(to, vaddq_u8(bytes, vdupq_n_u8(static_cast<uint8_t>(coding.zero ^ coding.flip))));
}

/// Returns how many bytes filled whole vectors. Each instruction serves a quarter of the table, and skips other bytes.
ONNXLITE_ALWAYS_INLINE int64_t look_up_vectors(Tag /*tag*/, const uint8_t* table, const uint8_t* x, uint8_t* y,
                                               int64_t count) {
    const uint8x16x4_t quarters[] = {vld1q_u8_x4(table), vld1q_u8_x4(table + 64), vld1q_u8_x4(table + 128),
                                     vld1q_u8_x4(table + 192)};
    int64_t at = 0;
    for (; at + 16 <= count; at += 16) {
        const uint8x16_t indices = vld1q_u8(x + at);
        uint8x16_t found = vqtbl4q_u8(quarters[0], indices);
        found = vqtbx4q_u8(found, quarters[1], vsubq_u8(indices, vdupq_n_u8(64)));
        found = vqtbx4q_u8(found, quarters[2], vsubq_u8(indices, vdupq_n_u8(128)));
        vst1q_u8(y + at, vqtbx4q_u8(found, quarters[3], vsubq_u8(indices, vdupq_n_u8(192))));
    }
    return at;
}

ONNXLITE_ALWAYS_INLINE Vec rounded_product(Vec a, Vec b) {
    Vec product = a * b;
    __asm__("" : "+w"(product));
    return product;
}

/// NEON multiplies bytes of one signedness only, so 128 is taken off each input. The low half of each operand holds the
/// first two of each lane's four bytes, so that neighbouring products belong to one sum.
struct WideningQuads {
    using Inputs = int8x16_t;
    using Weights = int8x16_t;

    ONNXLITE_ALWAYS_INLINE static int8x16_t part_pairs(int8x16_t quads) {
        return vqtbl1q_s8(quads, uint8x16_t{0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15});
    }

    ONNXLITE_ALWAYS_INLINE static Inputs inputs(const uint8_t* four) {
        int32_t word = 0;
        std::memcpy(&word, four, sizeof word);
        return part_pairs(veorq_s8(vreinterpretq_s8_s32(splat_int(word)), vdupq_n_s8(-128)));
    }

    ONNXLITE_ALWAYS_INLINE static Weights weights(const int8_t* four_per_lane) {
        return part_pairs(vld1q_s8(four_per_lane));
    }

    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, Inputs x, Weights w) {
        sum = vpadalq_s16(vpadalq_s16(sum, vmull_s8(vget_low_s8(x), vget_low_s8(w))), vmull_high_s8(x, w));
    }
};

/// For neon_lanes.hpp, with the dot product. An operand is four quads of one row, and a sum is four channels of it.
struct DotLanes {
    static constexpr int depths = 4;
    static constexpr int bytes = 16;
    static constexpr int depth_bytes = 64;
    static constexpr int rows_per_operand = 1;

    /// SDOT Vd.4S, Vn.16B, Vm.4B[Depth]
    template <int Depth>
    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, Operand weights, Operand inputs) {
        __asm__ volatile __inline__(ONNXLITE_NEON_INSTRUCTION("0x4F80E000 | (%c3 << 21) | (%c4 << 11)")
                                    : "+w"(sum)
                                    : "w"(weights), "w"(inputs), "n"(Depth % 2), "n"(Depth / 2));
    }
};

/// The same with I8MM. An operand is two quads of each of two rows, and a sum is two channels of each.
struct MatrixLanes {
    static constexpr int depths = 1;
    static constexpr int bytes = 16;
    static constexpr int depth_bytes = 128;
    static constexpr int rows_per_operand = 2;

    /// SMMLA Vd.4S, Vn.16B, Vm.16B
    template <int Depth>
    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, Operand weights, Operand inputs) {
        __asm__ volatile __inline__(ONNXLITE_NEON_INSTRUCTION("0x4E80A400") : "+w"(sum) : "w"(inputs), "w"(weights));
    }
};

}  // namespace onnxlite::detail::isa_neon

#define ONNXLITE_TARGET_DOTPROD ONNXLITE_TARGET_NEON_WITH("dotprod")

ONNXLITE_TARGET_DOTPROD
namespace onnxlite::detail::isa_neon::with_dot {

struct DotQuads {
    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, int8x16_t x, int8x16_t w) {
        ONNXLITE_NEON_ACCUMULATE(vdotq_s32, 0x4E809400, sum, x, w);  // SDOT Vd.4S, Vn.16B, Vm.16B
    }
};

}  // namespace onnxlite::detail::isa_neon::with_dot
ONNXLITE_TARGET_POP

#endif
