// The vocabulary for 8-bit integers on AVX-512. scalar_integer.hpp and avx2_integer.hpp say what each word means.
#pragma once

#include <cstring>

#include "onnxlite/backends/cpu/isa/avx512.hpp"

#if ONNXLITE_HAS_AVX512

#if ONNXLITE_EMULATE_AVX512
#define ONNXLITE_TARGET_VNNI ONNXLITE_TARGET_AVX512
#define ONNXLITE_AVX512_OPERAND "+m"
#else
#define ONNXLITE_TARGET_VNNI ONNXLITE_TARGET_PUSH("avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")
#define ONNXLITE_AVX512_OPERAND "+v"
#endif

ONNXLITE_TARGET_AVX512
namespace onnxlite::detail::isa_avx512 {

inline constexpr int byte_vectors = 1;

// clang-format off
ONNXLITE_ALWAYS_INLINE IVec load_int(const void* from) { return _mm512_loadu_si512(from); }
ONNXLITE_ALWAYS_INLINE void store_int(void* to, IVec v) { _mm512_storeu_si512(to, v); }
ONNXLITE_ALWAYS_INLINE Vec at_least(Vec v, Vec low) { return maximum(v, low); }

ONNXLITE_ALWAYS_INLINE IVec add_short(IVec a, IVec b) { return _mm512_add_epi16(a, b); }
ONNXLITE_ALWAYS_INLINE IVec sub_short(IVec a, IVec b) { return _mm512_sub_epi16(a, b); }
ONNXLITE_ALWAYS_INLINE IVec short_pair_products(IVec a, IVec b) { return _mm512_madd_epi16(a, b); }
ONNXLITE_ALWAYS_INLINE IVec byte_pair_products(IVec x, IVec w) { return _mm512_maddubs_epi16(x, w); }
ONNXLITE_ALWAYS_INLINE void settle([[maybe_unused]] IVec& v) { ONNXLITE_X86_OPAQUE(ONNXLITE_AVX512_OPERAND, v); }
// clang-format on

ONNXLITE_ALWAYS_INLINE IVec splat_quad(const uint8_t* four) {
    int32_t word = 0;
    std::memcpy(&word, four, sizeof word);
    return splat_int(word);
}

ONNXLITE_ALWAYS_INLINE void widen_bytes(const uint8_t* from, uint8_t flip, IVec* to) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
    *to = _mm512_maskz_cvtepu8_epi32(all_lanes, _mm_xor_si128(bytes, _mm_set1_epi8(static_cast<char>(flip))));
}

ONNXLITE_ALWAYS_INLINE void narrow_bytes(const IVec* from, uint8_t flip, uint8_t* to) {
    const __m128i bytes = _mm512_maskz_cvtepi32_epi8(all_lanes, *from);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm_xor_si128(bytes, _mm_set1_epi8(static_cast<char>(flip))));
}

ONNXLITE_ALWAYS_INLINE Vec rounded_product(Vec a, Vec b) {
    Vec product = a * b;
    ONNXLITE_X86_OPAQUE(ONNXLITE_AVX512_OPERAND, product);
    return product;
}

}  // namespace onnxlite::detail::isa_avx512
ONNXLITE_TARGET_POP

ONNXLITE_TARGET_VNNI
namespace onnxlite::detail::isa_avx512::with_dot {

struct DotQuads {
    using Inputs = IVec;
    using Weights = IVec;

    ONNXLITE_ALWAYS_INLINE static Inputs inputs(const uint8_t* four) { return splat_quad(four); }
    ONNXLITE_ALWAYS_INLINE static Weights weights(const int8_t* four_per_lane) { return load_int(four_per_lane); }

    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, const Inputs& x, const Weights& w) {
        sum = _mm512_dpbusd_epi32(sum, x, w);
        settle(sum);
    }
};

}  // namespace onnxlite::detail::isa_avx512::with_dot
ONNXLITE_TARGET_POP

#undef ONNXLITE_AVX512_OPERAND

#endif
