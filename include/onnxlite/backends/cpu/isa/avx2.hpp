// The vector vocabulary for AVX2 with FMA and F16C. scalar.hpp says what each word means.
#pragma once

#include "onnxlite/backends/cpu/isa/x86.hpp"
#include "onnxlite/core/config.hpp"
#include "onnxlite/platform/isa.hpp"
#include "onnxlite/platform/target.hpp"

#if ONNXLITE_HAS_AVX2

#include <immintrin.h>

ONNXLITE_TARGET_AVX2
namespace onnxlite::detail::isa_avx2 {

struct Tag {
    static constexpr Isa isa = Isa::Avx2;
};

using Vec = __m256;
using IVec = __m256i;
using Mask = __m256;

inline constexpr int lanes = 8;
inline constexpr int vector_registers = 16;

ONNXLITE_X86_OPERATORS(_mm256)

// clang-format off
ONNXLITE_ALWAYS_INLINE Vec splat(float value) { return _mm256_set1_ps(value); }
ONNXLITE_ALWAYS_INLINE Vec load(const float* from) { return _mm256_loadu_ps(from); }
ONNXLITE_ALWAYS_INLINE Vec load_bytes(const void* from) { return _mm256_loadu_ps(static_cast<const float*>(from)); }
ONNXLITE_ALWAYS_INLINE void store(float* to, Vec v) { _mm256_storeu_ps(to, v); }

ONNXLITE_ALWAYS_INLINE Vec mul_add(Vec a, Vec b, Vec c) { return _mm256_fmadd_ps(a, b, c); }
ONNXLITE_ALWAYS_INLINE Vec minimum(Vec a, Vec b) { return _mm256_min_ps(a, b); }
ONNXLITE_ALWAYS_INLINE Vec maximum(Vec a, Vec b) { return _mm256_max_ps(a, b); }
ONNXLITE_ALWAYS_INLINE Vec square_root(Vec v) { return _mm256_sqrt_ps(v); }

ONNXLITE_ALWAYS_INLINE Mask is_less(Vec a, Vec b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
ONNXLITE_ALWAYS_INLINE Mask is_equal(Vec a, Vec b) { return _mm256_cmp_ps(a, b, _CMP_EQ_OQ); }
ONNXLITE_ALWAYS_INLINE Vec select(Mask mask, Vec if_true, Vec if_false) {
    return _mm256_blendv_ps(if_false, if_true, mask);
}
ONNXLITE_ALWAYS_INLINE bool all_true(Mask mask) { return _mm256_movemask_ps(mask) == 0xFF; }

ONNXLITE_ALWAYS_INLINE IVec splat_int(int32_t value) { return _mm256_set1_epi32(value); }
ONNXLITE_ALWAYS_INLINE IVec bits_of(Vec v) { return _mm256_castps_si256(v); }
ONNXLITE_ALWAYS_INLINE Vec from_bits(IVec v) { return _mm256_castsi256_ps(v); }
ONNXLITE_ALWAYS_INLINE IVec add_int(IVec a, IVec b) { return _mm256_add_epi32(a, b); }
ONNXLITE_ALWAYS_INLINE IVec sub_int(IVec a, IVec b) { return _mm256_sub_epi32(a, b); }
ONNXLITE_ALWAYS_INLINE IVec and_int(IVec a, IVec b) { return _mm256_and_si256(a, b); }
ONNXLITE_ALWAYS_INLINE IVec or_int(IVec a, IVec b) { return _mm256_or_si256(a, b); }
template <int Bits> ONNXLITE_ALWAYS_INLINE IVec shift_left(IVec v) { return _mm256_slli_epi32(v, Bits); }
template <int Bits> ONNXLITE_ALWAYS_INLINE IVec shift_right(IVec v) { return _mm256_srai_epi32(v, Bits); }
ONNXLITE_ALWAYS_INLINE Vec to_float(IVec v) { return _mm256_cvtepi32_ps(v); }
ONNXLITE_ALWAYS_INLINE IVec to_int(Vec v) { return _mm256_cvtps_epi32(v); }
// clang-format on

/// Spelled out because g++ 12 otherwise picks forms that move the sums around, and spills some: a fifth of the speed.
ONNXLITE_ALWAYS_INLINE void add_product(Vec& sum, Vec a, Vec b) {
#if defined(__clang__) || !ONNXLITE_GNU
    sum = mul_add(a, b, sum);
#else
    __asm__("vfmadd231ps {%2, %1, %0|%0, %1, %2}" : "+x"(sum) : "x"(a), "x"(b));
#endif
}

ONNXLITE_ALWAYS_INLINE Vec load_first(const float* from, int count) {
    return _mm256_maskload_ps(from, _mm256_cmpgt_epi32(splat_int(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
}

/// In pieces, because a masked store takes about forty micro-operations on AMD processors.
ONNXLITE_ALWAYS_INLINE void store_first(float* to, Vec v, int count) {
    __m128 part = _mm256_castps256_ps128(v);
    if ((count & 4) != 0) {
        _mm_storeu_ps(to, part);
        part = _mm256_extractf128_ps(v, 1);
        to += 4;
    }
    if ((count & 2) != 0) {
        _mm_storeu_si64(to, _mm_castps_si128(part));
        part = _mm_movehl_ps(part, part);
        to += 2;
    }
    if ((count & 1) != 0) {
        _mm_store_ss(to, part);
    }
}

ONNXLITE_ALWAYS_INLINE Vec permute(Vec v, IVec sources) {
    return _mm256_permutevar8x32_ps(v, sources);
}

ONNXLITE_ALWAYS_INLINE Vec load_half(const void* from) {
    return _mm256_cvtph_ps(_mm_loadu_si128(static_cast<const __m128i*>(from)));
}

ONNXLITE_ALWAYS_INLINE Vec round_even(Vec v) {
    return _mm256_round_ps(v, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

ONNXLITE_ALWAYS_INLINE float sum_of_lanes(Vec v) {
    __m128 part = _mm_add_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    part = _mm_add_ps(part, _mm_movehl_ps(part, part));
    return _mm_cvtss_f32(_mm_add_ps(part, _mm_movehdup_ps(part)));
}

ONNXLITE_ALWAYS_INLINE float max_of_lanes(Vec v) {
    __m128 part = _mm_max_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    part = _mm_max_ps(part, _mm_movehl_ps(part, part));
    return _mm_cvtss_f32(_mm_max_ps(part, _mm_movehdup_ps(part)));
}

/// Transposes each 128-bit part of four rows on its own.
ONNXLITE_ALWAYS_INLINE void transpose_quads(Vec* rows) {
    const Vec low01 = _mm256_unpacklo_ps(rows[0], rows[1]);
    const Vec low23 = _mm256_unpacklo_ps(rows[2], rows[3]);
    const Vec high01 = _mm256_unpackhi_ps(rows[0], rows[1]);
    const Vec high23 = _mm256_unpackhi_ps(rows[2], rows[3]);
    rows[0] = _mm256_shuffle_ps(low01, low23, 0x44);
    rows[1] = _mm256_shuffle_ps(low01, low23, 0xEE);
    rows[2] = _mm256_shuffle_ps(high01, high23, 0x44);
    rows[3] = _mm256_shuffle_ps(high01, high23, 0xEE);
}

ONNXLITE_ALWAYS_INLINE void transpose_lanes(Vec* rows) {
    transpose_quads(rows);
    transpose_quads(rows + 4);
    ONNXLITE_UNROLL
    for (int i = 0; i < 4; ++i) {
        const Vec low = _mm256_permute2f128_ps(rows[i], rows[i + 4], 0x20);
        rows[i + 4] = _mm256_permute2f128_ps(rows[i], rows[i + 4], 0x31);
        rows[i] = low;
    }
}

}  // namespace onnxlite::detail::isa_avx2
ONNXLITE_TARGET_POP

#endif
