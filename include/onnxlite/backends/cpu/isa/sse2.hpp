// The vector vocabulary for SSE2, which every x86-64 processor has. scalar.hpp says what each word means.
#pragma once

#include "onnxlite/backends/cpu/isa/x86.hpp"
#include "onnxlite/core/config.hpp"
#include "onnxlite/platform/isa.hpp"
#include "onnxlite/platform/target.hpp"

#if ONNXLITE_HAS_SSE2

#include <emmintrin.h>

namespace onnxlite::detail::isa_sse2 {

struct Tag {
    static constexpr Isa isa = Isa::Sse2;
};

using Vec = __m128;
using IVec = __m128i;
using Mask = __m128;

inline constexpr int lanes = 4;
inline constexpr int vector_registers = 16;

ONNXLITE_X86_OPERATORS(_mm)

// clang-format off
ONNXLITE_ALWAYS_INLINE Vec splat(float value) { return _mm_set1_ps(value); }
ONNXLITE_ALWAYS_INLINE Vec load(const float* from) { return _mm_loadu_ps(from); }
ONNXLITE_ALWAYS_INLINE Vec load_bytes(const void* from) { return _mm_loadu_ps(static_cast<const float*>(from)); }
ONNXLITE_ALWAYS_INLINE void store(float* to, Vec v) { _mm_storeu_ps(to, v); }

ONNXLITE_ALWAYS_INLINE Vec mul_add(Vec a, Vec b, Vec c) { return a * b + c; }
ONNXLITE_ALWAYS_INLINE Vec minimum(Vec a, Vec b) { return _mm_min_ps(a, b); }
ONNXLITE_ALWAYS_INLINE Vec maximum(Vec a, Vec b) { return _mm_max_ps(a, b); }
ONNXLITE_ALWAYS_INLINE Vec square_root(Vec v) { return _mm_sqrt_ps(v); }

ONNXLITE_ALWAYS_INLINE Mask is_less(Vec a, Vec b) { return _mm_cmplt_ps(a, b); }
ONNXLITE_ALWAYS_INLINE Mask is_equal(Vec a, Vec b) { return _mm_cmpeq_ps(a, b); }
ONNXLITE_ALWAYS_INLINE Vec select(Mask mask, Vec if_true, Vec if_false) {
    return _mm_or_ps(_mm_and_ps(mask, if_true), _mm_andnot_ps(mask, if_false));
}
ONNXLITE_ALWAYS_INLINE bool all_true(Mask mask) { return _mm_movemask_ps(mask) == 0xF; }

ONNXLITE_ALWAYS_INLINE IVec splat_int(int32_t value) { return _mm_set1_epi32(value); }
ONNXLITE_ALWAYS_INLINE IVec bits_of(Vec v) { return _mm_castps_si128(v); }
ONNXLITE_ALWAYS_INLINE Vec from_bits(IVec v) { return _mm_castsi128_ps(v); }
ONNXLITE_ALWAYS_INLINE IVec add_int(IVec a, IVec b) { return _mm_add_epi32(a, b); }
ONNXLITE_ALWAYS_INLINE IVec sub_int(IVec a, IVec b) { return _mm_sub_epi32(a, b); }
ONNXLITE_ALWAYS_INLINE IVec and_int(IVec a, IVec b) { return _mm_and_si128(a, b); }
ONNXLITE_ALWAYS_INLINE IVec or_int(IVec a, IVec b) { return _mm_or_si128(a, b); }
template <int Bits> ONNXLITE_ALWAYS_INLINE IVec shift_left(IVec v) { return _mm_slli_epi32(v, Bits); }
template <int Bits> ONNXLITE_ALWAYS_INLINE IVec shift_right(IVec v) { return _mm_srai_epi32(v, Bits); }
ONNXLITE_ALWAYS_INLINE Vec to_float(IVec v) { return _mm_cvtepi32_ps(v); }
ONNXLITE_ALWAYS_INLINE IVec to_int(Vec v) { return _mm_cvtps_epi32(v); }
// clang-format on

ONNXLITE_ALWAYS_INLINE void add_product(Vec& sum, Vec a, Vec b) {
    sum = mul_add(a, b, sum);
}

ONNXLITE_ALWAYS_INLINE Vec load_first(const float* from, int count) {
    return _mm_setr_ps(count > 0 ? from[0] : 0, count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, 0);
}

ONNXLITE_ALWAYS_INLINE void store_first(float* to, Vec v, int count) {
    if ((count & 2) != 0) {
        _mm_storeu_si64(to, bits_of(v));
        v = _mm_movehl_ps(v, v);
        to += 2;
    }
    if ((count & 1) != 0) {
        _mm_store_ss(to, v);
    }
}

ONNXLITE_ALWAYS_INLINE Vec permute(Vec v, IVec sources) {
    const Mask is_odd = from_bits(shift_right<31>(shift_left<31>(sources)));
    const Mask is_high = from_bits(shift_right<31>(shift_left<30>(sources)));
    return select(is_high, select(is_odd, _mm_shuffle_ps(v, v, 0xFF), _mm_shuffle_ps(v, v, 0xAA)),
                  select(is_odd, _mm_shuffle_ps(v, v, 0x55), _mm_shuffle_ps(v, v, 0x00)));
}

ONNXLITE_ALWAYS_INLINE Vec load_half(const void* from) {
    const IVec half = _mm_unpacklo_epi16(_mm_loadu_si64(from), _mm_setzero_si128());
    const IVec sign = shift_left<16>(and_int(half, splat_int(0x8000)));
    const IVec magnitude = and_int(half, splat_int(0x7FFF));
    const IVec rebias = splat_int((127 - 15) << 23);
    const IVec special = and_int(_mm_cmpgt_epi32(magnitude, splat_int(0x7BFF)), rebias);
    const Vec normal = from_bits(add_int(add_int(shift_left<13>(magnitude), rebias), special));
    const Mask is_denormal = from_bits(_mm_cmplt_epi32(magnitude, splat_int(0x0400)));
    return from_bits(or_int(sign, bits_of(select(is_denormal, to_float(magnitude) * splat(0x1p-24F), normal))));
}

/// From 2^23 up, every float is whole already.
ONNXLITE_ALWAYS_INLINE Vec round_even(Vec v) {
    const Vec sign = _mm_and_ps(v, splat(-0.0F));
    return select(is_less(_mm_xor_ps(v, sign), splat(0x1p23F)), _mm_or_ps(to_float(to_int(v)), sign), v);
}

ONNXLITE_ALWAYS_INLINE float sum_of_lanes(Vec v) {
    v = v + _mm_movehl_ps(v, v);
    return _mm_cvtss_f32(v + _mm_shuffle_ps(v, v, 1));
}

ONNXLITE_ALWAYS_INLINE float max_of_lanes(Vec v) {
    v = maximum(v, _mm_movehl_ps(v, v));
    return _mm_cvtss_f32(maximum(v, _mm_shuffle_ps(v, v, 1)));
}

ONNXLITE_ALWAYS_INLINE void transpose_lanes(Vec* rows) {
    const Vec low01 = _mm_unpacklo_ps(rows[0], rows[1]);
    const Vec low23 = _mm_unpacklo_ps(rows[2], rows[3]);
    const Vec high01 = _mm_unpackhi_ps(rows[0], rows[1]);
    const Vec high23 = _mm_unpackhi_ps(rows[2], rows[3]);
    rows[0] = _mm_movelh_ps(low01, low23);
    rows[1] = _mm_movehl_ps(low23, low01);
    rows[2] = _mm_movelh_ps(high01, high23);
    rows[3] = _mm_movehl_ps(high23, high01);
}

}  // namespace onnxlite::detail::isa_sse2

#endif
