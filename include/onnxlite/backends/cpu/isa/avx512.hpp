// The vector vocabulary for AVX-512 (F, BW, DQ and VL). scalar.hpp says what each word means.
#pragma once

#include "onnxlite/backends/cpu/isa/x86.hpp"
#include "onnxlite/core/config.hpp"
#include "onnxlite/platform/isa.hpp"
#include "onnxlite/platform/target.hpp"

#if ONNXLITE_HAS_AVX512

#include <immintrin.h>

ONNXLITE_TARGET_AVX512
namespace onnxlite::detail::isa_avx512 {

struct Tag {
    static constexpr Isa isa = Isa::Avx512;
};

using Vec = __m512;
using IVec = __m512i;
using Mask = __mmask16;

inline constexpr int lanes = 16;
inline constexpr int vector_registers = 32;

// The unmasked intrinsics of g++ 12 draw false warnings about uninitialised values. With this mask, the masked ones
// compile to the same instructions.
inline constexpr Mask all_lanes = 0xFFFF;

ONNXLITE_X86_OPERATORS(_mm512)

// clang-format off
ONNXLITE_ALWAYS_INLINE Vec splat(float value) { return _mm512_set1_ps(value); }
ONNXLITE_ALWAYS_INLINE Vec load(const float* from) { return _mm512_loadu_ps(from); }
ONNXLITE_ALWAYS_INLINE Vec load_bytes(const void* from) { return _mm512_loadu_ps(from); }
ONNXLITE_ALWAYS_INLINE void store(float* to, Vec v) { _mm512_storeu_ps(to, v); }

ONNXLITE_ALWAYS_INLINE Vec mul_add(Vec a, Vec b, Vec c) { return _mm512_fmadd_ps(a, b, c); }
ONNXLITE_ALWAYS_INLINE Vec minimum(Vec a, Vec b) { return _mm512_maskz_min_ps(all_lanes, a, b); }
ONNXLITE_ALWAYS_INLINE Vec maximum(Vec a, Vec b) { return _mm512_maskz_max_ps(all_lanes, a, b); }
ONNXLITE_ALWAYS_INLINE Vec square_root(Vec v) { return _mm512_maskz_sqrt_ps(all_lanes, v); }

ONNXLITE_ALWAYS_INLINE Mask is_less(Vec a, Vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
ONNXLITE_ALWAYS_INLINE Mask is_equal(Vec a, Vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
ONNXLITE_ALWAYS_INLINE Vec select(Mask mask, Vec if_true, Vec if_false) {
    return _mm512_mask_blend_ps(mask, if_false, if_true);
}
ONNXLITE_ALWAYS_INLINE bool all_true(Mask mask) { return mask == all_lanes; }

ONNXLITE_ALWAYS_INLINE IVec splat_int(int32_t value) { return _mm512_set1_epi32(value); }
ONNXLITE_ALWAYS_INLINE IVec bits_of(Vec v) { return _mm512_castps_si512(v); }
ONNXLITE_ALWAYS_INLINE Vec from_bits(IVec v) { return _mm512_castsi512_ps(v); }
ONNXLITE_ALWAYS_INLINE IVec add_int(IVec a, IVec b) { return _mm512_add_epi32(a, b); }
ONNXLITE_ALWAYS_INLINE IVec sub_int(IVec a, IVec b) { return _mm512_sub_epi32(a, b); }
ONNXLITE_ALWAYS_INLINE IVec and_int(IVec a, IVec b) { return _mm512_and_si512(a, b); }
ONNXLITE_ALWAYS_INLINE IVec or_int(IVec a, IVec b) { return _mm512_or_si512(a, b); }
template <int Bits> ONNXLITE_ALWAYS_INLINE IVec shift_left(IVec v) {
    return _mm512_maskz_slli_epi32(all_lanes, v, Bits);
}
template <int Bits> ONNXLITE_ALWAYS_INLINE IVec shift_right(IVec v) {
    return _mm512_maskz_srai_epi32(all_lanes, v, Bits);
}
ONNXLITE_ALWAYS_INLINE Vec to_float(IVec v) { return _mm512_maskz_cvtepi32_ps(all_lanes, v); }
ONNXLITE_ALWAYS_INLINE IVec to_int(Vec v) { return _mm512_maskz_cvtps_epi32(all_lanes, v); }
// clang-format on

ONNXLITE_ALWAYS_INLINE void add_product(Vec& sum, Vec a, Vec b) {
    sum = mul_add(a, b, sum);
}

ONNXLITE_ALWAYS_INLINE Mask first_lanes(int count) {
    return static_cast<Mask>((1U << count) - 1);
}

ONNXLITE_ALWAYS_INLINE Vec load_first(const float* from, int count) {
    return _mm512_maskz_loadu_ps(first_lanes(count), from);
}

ONNXLITE_ALWAYS_INLINE void store_first(float* to, Vec v, int count) {
    _mm512_mask_storeu_ps(to, first_lanes(count), v);
}

ONNXLITE_ALWAYS_INLINE Vec permute(Vec v, IVec sources) {
    return _mm512_maskz_permutexvar_ps(all_lanes, sources, v);
}

ONNXLITE_ALWAYS_INLINE Vec load_half(const void* from) {
    return _mm512_maskz_cvtph_ps(all_lanes, _mm256_loadu_si256(static_cast<const __m256i*>(from)));
}

ONNXLITE_ALWAYS_INLINE Vec round_even(Vec v) {
    return _mm512_maskz_roundscale_ps(all_lanes, v, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

/// Two 128-bit parts of `a`, then two of `b`; `Order` has two bits for each.
template <int Order>
ONNXLITE_ALWAYS_INLINE Vec shuffle_quads(Vec a, Vec b) {
    return _mm512_maskz_shuffle_f32x4(all_lanes, a, b, Order);
}

/// The same within each 128-bit part.
template <int Order>
ONNXLITE_ALWAYS_INLINE Vec shuffle_in_quads(Vec a, Vec b) {
    return _mm512_maskz_shuffle_ps(all_lanes, a, b, Order);
}

ONNXLITE_ALWAYS_INLINE float first_lane(Vec v) {
#if ONNXLITE_GNU
    return v[0];
#else
    return _mm_cvtss_f32(_mm512_castps512_ps128(v));
#endif
}

ONNXLITE_ALWAYS_INLINE float sum_of_lanes(Vec v) {
    v = v + shuffle_quads<0x4E>(v, v);
    v = v + shuffle_quads<0xB1>(v, v);
    v = v + shuffle_in_quads<0x4E>(v, v);
    return first_lane(v + shuffle_in_quads<0xB1>(v, v));
}

ONNXLITE_ALWAYS_INLINE float max_of_lanes(Vec v) {
    v = maximum(v, shuffle_quads<0x4E>(v, v));
    v = maximum(v, shuffle_quads<0xB1>(v, v));
    v = maximum(v, shuffle_in_quads<0x4E>(v, v));
    return first_lane(maximum(v, shuffle_in_quads<0xB1>(v, v)));
}

/// Transposes 4x4 floats within each 128-bit part, then 4x4 parts.
ONNXLITE_ALWAYS_INLINE void transpose_lanes(Vec* rows) {
    ONNXLITE_UNROLL
    for (int i = 0; i < lanes; i += 4) {
        const Vec low01 = shuffle_in_quads<0x44>(rows[i], rows[i + 1]);
        const Vec high01 = shuffle_in_quads<0xEE>(rows[i], rows[i + 1]);
        const Vec low23 = shuffle_in_quads<0x44>(rows[i + 2], rows[i + 3]);
        const Vec high23 = shuffle_in_quads<0xEE>(rows[i + 2], rows[i + 3]);
        rows[i] = shuffle_in_quads<0x88>(low01, low23);
        rows[i + 1] = shuffle_in_quads<0xDD>(low01, low23);
        rows[i + 2] = shuffle_in_quads<0x88>(high01, high23);
        rows[i + 3] = shuffle_in_quads<0xDD>(high01, high23);
    }
    ONNXLITE_UNROLL
    for (int i = 0; i < 4; ++i) {
        const Vec low01 = shuffle_quads<0x44>(rows[i], rows[i + 4]);
        const Vec high01 = shuffle_quads<0xEE>(rows[i], rows[i + 4]);
        const Vec low23 = shuffle_quads<0x44>(rows[i + 8], rows[i + 12]);
        const Vec high23 = shuffle_quads<0xEE>(rows[i + 8], rows[i + 12]);
        rows[i] = shuffle_quads<0x88>(low01, low23);
        rows[i + 4] = shuffle_quads<0xDD>(low01, low23);
        rows[i + 8] = shuffle_quads<0x88>(high01, high23);
        rows[i + 12] = shuffle_quads<0xDD>(high01, high23);
    }
}

}  // namespace onnxlite::detail::isa_avx512
ONNXLITE_TARGET_POP

#endif
