// Lets the AVX-512 kernels run on a processor that has only AVX2, by redirecting their intrinsics to SIMDe.
// Compile with `-include support/emulated_avx512.hpp -mavx2 -mfma -mf16c -Wno-psabi`.
#pragma once
#pragma GCC system_header

#include <immintrin.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#define ONNXLITE_EMULATE_AVX512 1

#define SIMDE_X86_AVX512F_ENABLE_NATIVE_ALIASES
#define SIMDE_X86_AVX512BW_ENABLE_NATIVE_ALIASES
#define SIMDE_X86_AVX512DQ_ENABLE_NATIVE_ALIASES
#define SIMDE_X86_AVX512VL_ENABLE_NATIVE_ALIASES
#define SIMDE_X86_AVX512VNNI_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the point is to stand in for these names.
#define __m512 simde__m512
#define __m512i simde__m512i
#define __m512bh simde__m512i

// What SIMDe 0.7.4 lacks, from the descriptions in Intel's intrinsics guide.
namespace onnxlite::testing::emulated {

/// Sixteen 32-bit lanes: `lane(i)` where the mask has bit i, and zero elsewhere.
template <class Vector, class Lane>
Vector from_lanes(unsigned mask, const Lane& lane) {
    decltype(lane(0)) values[16] = {};
    for (int i = 0; i < 16; ++i) {
        if ((mask >> i & 1) != 0) {
            values[i] = lane(i);
        }
    }
    Vector v;
    std::memcpy(&v, values, sizeof v);
    return v;
}

template <class T, class Vector>
T lane_of(const Vector& v, int i) {
    T value;
    std::memcpy(&value, reinterpret_cast<const T*>(&v) + i, sizeof value);
    return value;
}

inline __m512 maskz_loadu_ps(unsigned mask, const float* from) {
    return from_lanes<__m512>(mask, [&](int i) { return from[i]; });
}

inline void mask_storeu_ps(float* to, unsigned mask, __m512 v) {
    for (int i = 0; i < 16; ++i) {
        if ((mask >> i & 1) != 0) {
            to[i] = v[i];
        }
    }
}

inline __m512 maskz_cvtph_ps(unsigned mask, __m256i v) {
    return from_lanes<__m512>(mask, [&](int i) { return _cvtsh_ss(lane_of<uint16_t>(v, i)); });
}

inline __m512 maskz_cvtepi32_ps(unsigned mask, __m512i v) {
    return from_lanes<__m512>(mask, [&](int i) { return static_cast<float>(lane_of<int32_t>(v, i)); });
}

inline __m512i maskz_cvtps_epi32(unsigned mask, __m512 v) {
    return from_lanes<__m512i>(mask, [&](int i) { return _mm_cvtss_si32(_mm_set_ss(v[i])); });
}

/// SIMDe's own subtracts signed numbers, whose overflow a sanitizer reports.
inline __m512i sub_epi32(__m512i a, __m512i b) {
    return from_lanes<__m512i>(0xFFFF, [&](int i) { return lane_of<uint32_t>(a, i) - lane_of<uint32_t>(b, i); });
}

inline __m512i maskz_slli_epi32(unsigned mask, __m512i v, int bits) {
    return from_lanes<__m512i>(mask, [&](int i) { return lane_of<uint32_t>(v, i) << bits; });
}

inline __m512i maskz_srai_epi32(unsigned mask, __m512i v, int bits) {
    return from_lanes<__m512i>(mask, [&](int i) { return lane_of<int32_t>(v, i) >> bits; });
}

inline __m512 maskz_shuffle_ps(unsigned mask, __m512 a, __m512 b, int order) {
    return from_lanes<__m512>(
        mask, [&](int i) { return lane_of<float>(i % 4 < 2 ? a : b, i / 4 * 4 + (order >> i % 4 * 2 & 3)); });
}

inline __m512 maskz_sqrt_ps(unsigned mask, __m512 v) {
    return simde_mm512_maskz_mov_ps(static_cast<simde__mmask16>(mask), simde_mm512_sqrt_ps(v));
}

inline __m512 maskz_shuffle_f32x4(unsigned mask, __m512 a, __m512 b, int order) {
    return from_lanes<__m512>(
        mask, [&](int i) { return lane_of<float>(i < 8 ? a : b, (order >> i / 4 * 2 & 3) * 4 + i % 4); });
}

inline __m512i maskz_cvtepu8_epi32(unsigned mask, __m128i v) {
    return from_lanes<__m512i>(mask, [&](int i) { return uint32_t{lane_of<uint8_t>(v, i)}; });
}

inline __m512i cvtepu8_epi16(__m256i v) {
    return from_lanes<__m512i>(
        0xFFFF, [&](int i) { return lane_of<uint8_t>(v, 2 * i) | uint32_t{lane_of<uint8_t>(v, 2 * i + 1)} << 16; });
}

inline __m128i maskz_cvtepi32_epi8(unsigned mask, __m512i v) {
    return from_lanes<__m128i>(mask, [&](int i) { return lane_of<uint8_t>(v, 4 * i); });
}

/// Rounds to the nearest even, with denormal numbers as zero.
inline uint32_t bfloat16_bits(float value) {
    const auto bits = std::bit_cast<uint32_t>(std::fpclassify(value) == FP_SUBNORMAL ? value * 0 : value);
    return std::isnan(value) ? bits >> 16 | 0x40 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

inline __m512i cvtne2ps_pbh(__m512 high, __m512 low) {
    return from_lanes<__m512i>(0xFFFF, [&](int i) {
        const __m512& v = i < 8 ? low : high;
        return bfloat16_bits(v[i % 8 * 2]) | bfloat16_bits(v[i % 8 * 2 + 1]) << 16;
    });
}

/// Adds the product of the high halves first.
inline __m512 dpbf16_ps(__m512 sum, __m512i a, __m512i b) {
    const auto high = [](const __m512i& v) {
        return _mm512_castsi512_ps(_mm512_and_si512(v, _mm512_set1_epi32(-65536)));
    };
    const auto low = [](const __m512i& v) { return _mm512_castsi512_ps(_mm512_slli_epi32(v, 16)); };
    return _mm512_fmadd_ps(low(a), low(b), _mm512_fmadd_ps(high(a), high(b), sum));
}

}  // namespace onnxlite::testing::emulated

#undef _mm512_cvtne2ps_pbh
#define _mm512_cvtne2ps_pbh onnxlite::testing::emulated::cvtne2ps_pbh
#undef _mm512_dpbf16_ps
#define _mm512_dpbf16_ps onnxlite::testing::emulated::dpbf16_ps
#undef _mm512_maskz_loadu_ps
#define _mm512_maskz_loadu_ps onnxlite::testing::emulated::maskz_loadu_ps
#undef _mm512_mask_storeu_ps
#define _mm512_mask_storeu_ps onnxlite::testing::emulated::mask_storeu_ps
#undef _mm512_maskz_cvtph_ps
#define _mm512_maskz_cvtph_ps onnxlite::testing::emulated::maskz_cvtph_ps
#undef _mm512_maskz_cvtepi32_ps
#define _mm512_maskz_cvtepi32_ps onnxlite::testing::emulated::maskz_cvtepi32_ps
#undef _mm512_maskz_cvtps_epi32
#define _mm512_maskz_cvtps_epi32 onnxlite::testing::emulated::maskz_cvtps_epi32
#undef _mm512_maskz_slli_epi32
#define _mm512_maskz_slli_epi32 onnxlite::testing::emulated::maskz_slli_epi32
#undef _mm512_maskz_srai_epi32
#define _mm512_maskz_srai_epi32 onnxlite::testing::emulated::maskz_srai_epi32
#undef _mm512_maskz_shuffle_ps
#define _mm512_maskz_shuffle_ps onnxlite::testing::emulated::maskz_shuffle_ps
#undef _mm512_maskz_sqrt_ps
#define _mm512_maskz_sqrt_ps onnxlite::testing::emulated::maskz_sqrt_ps
#undef _mm512_maskz_shuffle_f32x4
#define _mm512_maskz_shuffle_f32x4 onnxlite::testing::emulated::maskz_shuffle_f32x4
#undef _mm512_maskz_cvtepu8_epi32
#define _mm512_maskz_cvtepu8_epi32 onnxlite::testing::emulated::maskz_cvtepu8_epi32
#undef _mm512_cvtepu8_epi16
#define _mm512_cvtepu8_epi16 onnxlite::testing::emulated::cvtepu8_epi16
#undef _mm512_maskz_cvtepi32_epi8
#define _mm512_maskz_cvtepi32_epi8 onnxlite::testing::emulated::maskz_cvtepi32_epi8
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#undef _mm512_sub_epi32
#define _mm512_sub_epi32 onnxlite::testing::emulated::sub_epi32
// NOLINTEND(bugprone-reserved-identifier)
