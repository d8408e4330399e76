// The vector vocabulary for NEON on AArch64. scalar.hpp says what each word means.
#pragma once

#include "onnxlite/core/config.hpp"
#include "onnxlite/platform/isa.hpp"
#include "onnxlite/platform/target.hpp"

#if ONNXLITE_HAS_NEON

#include <arm_neon.h>

namespace onnxlite::detail::isa_neon {

struct Tag {
    static constexpr Isa isa = Isa::Neon;
};

using Vec = float32x4_t;
using IVec = int32x4_t;
using Mask = uint32x4_t;

inline constexpr int lanes = 4;
inline constexpr int vector_registers = 32;

// clang-format off
ONNXLITE_ALWAYS_INLINE Vec splat(float value) { return vdupq_n_f32(value); }
ONNXLITE_ALWAYS_INLINE Vec load(const float* from) { return vld1q_f32(from); }
ONNXLITE_ALWAYS_INLINE Vec load_bytes(const void* from) {
    return vreinterpretq_f32_u8(vld1q_u8(static_cast<const uint8_t*>(from)));
}
ONNXLITE_ALWAYS_INLINE void store(float* to, Vec v) { vst1q_f32(to, v); }

ONNXLITE_ALWAYS_INLINE Vec mul_add(Vec a, Vec b, Vec c) { return vfmaq_f32(c, a, b); }
ONNXLITE_ALWAYS_INLINE Vec minimum(Vec a, Vec b) { return vminq_f32(a, b); }
ONNXLITE_ALWAYS_INLINE Vec maximum(Vec a, Vec b) { return vmaxq_f32(a, b); }
ONNXLITE_ALWAYS_INLINE Vec square_root(Vec v) { return vsqrtq_f32(v); }

ONNXLITE_ALWAYS_INLINE Mask is_less(Vec a, Vec b) { return vcltq_f32(a, b); }
ONNXLITE_ALWAYS_INLINE Mask is_equal(Vec a, Vec b) { return vceqq_f32(a, b); }
ONNXLITE_ALWAYS_INLINE Vec select(Mask mask, Vec if_true, Vec if_false) { return vbslq_f32(mask, if_true, if_false); }
ONNXLITE_ALWAYS_INLINE bool all_true(Mask mask) { return vminvq_u32(mask) != 0; }

ONNXLITE_ALWAYS_INLINE IVec splat_int(int32_t value) { return vdupq_n_s32(value); }
ONNXLITE_ALWAYS_INLINE IVec bits_of(Vec v) { return vreinterpretq_s32_f32(v); }
ONNXLITE_ALWAYS_INLINE Vec from_bits(IVec v) { return vreinterpretq_f32_s32(v); }
ONNXLITE_ALWAYS_INLINE IVec add_int(IVec a, IVec b) {
    return vreinterpretq_s32_u32(vaddq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
}
ONNXLITE_ALWAYS_INLINE IVec sub_int(IVec a, IVec b) {
    return vreinterpretq_s32_u32(vsubq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
}
ONNXLITE_ALWAYS_INLINE IVec and_int(IVec a, IVec b) { return vandq_s32(a, b); }
ONNXLITE_ALWAYS_INLINE IVec or_int(IVec a, IVec b) { return vorrq_s32(a, b); }
template <int Bits> ONNXLITE_ALWAYS_INLINE IVec shift_left(IVec v) { return vshlq_n_s32(v, Bits); }
template <int Bits> ONNXLITE_ALWAYS_INLINE IVec shift_right(IVec v) { return vshrq_n_s32(v, Bits); }
ONNXLITE_ALWAYS_INLINE Vec to_float(IVec v) { return vcvtq_f32_s32(v); }
ONNXLITE_ALWAYS_INLINE IVec to_int(Vec v) { return vcvtnq_s32_f32(v); }
// clang-format on

ONNXLITE_ALWAYS_INLINE void add_product(Vec& sum, Vec a, Vec b) {
    sum = mul_add(a, b, sum);
}

ONNXLITE_ALWAYS_INLINE Vec load_first(const float* from, int count) {
    return Vec{count > 0 ? from[0] : 0, count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, 0};
}

ONNXLITE_ALWAYS_INLINE void store_first(float* to, Vec v, int count) {
    float32x2_t part = vget_low_f32(v);
    if ((count & 2) != 0) {
        vst1_f32(to, part);
        part = vget_high_f32(v);
        to += 2;
    }
    if ((count & 1) != 0) {
        vst1_lane_f32(to, part, 0);
    }
}

ONNXLITE_ALWAYS_INLINE Vec permute(Vec v, IVec sources) {
    const uint32x4_t bytes = vmlaq_n_u32(vdupq_n_u32(0x03020100), vreinterpretq_u32_s32(sources), 0x04040404);
    return vreinterpretq_f32_u8(vqtbl1q_u8(vreinterpretq_u8_f32(v), vreinterpretq_u8_u32(bytes)));
}

ONNXLITE_ALWAYS_INLINE Vec load_half(const void* from) {
    return vcvt_f32_f16(vreinterpret_f16_u8(vld1_u8(static_cast<const uint8_t*>(from))));
}

ONNXLITE_ALWAYS_INLINE Vec round_even(Vec v) {
    return vrndnq_f32(v);
}

ONNXLITE_ALWAYS_INLINE float sum_of_lanes(Vec v) {
    return vaddvq_f32(v);
}

ONNXLITE_ALWAYS_INLINE float max_of_lanes(Vec v) {
    return vmaxvq_f32(v);
}

ONNXLITE_ALWAYS_INLINE void transpose_lanes(Vec* rows) {
    const Vec low02 = vzip1q_f32(rows[0], rows[2]);
    const Vec low13 = vzip1q_f32(rows[1], rows[3]);
    const Vec high02 = vzip2q_f32(rows[0], rows[2]);
    const Vec high13 = vzip2q_f32(rows[1], rows[3]);
    rows[0] = vzip1q_f32(low02, low13);
    rows[1] = vzip2q_f32(low02, low13);
    rows[2] = vzip1q_f32(high02, high13);
    rows[3] = vzip2q_f32(high02, high13);
}

}  // namespace onnxlite::detail::isa_neon

#endif
