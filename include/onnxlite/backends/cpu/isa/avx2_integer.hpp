// The vocabulary for 8-bit integers on AVX2. scalar_integer.hpp says what the common words mean.
#pragma once

#include <cstring>

#include "onnxlite/backends/cpu/isa/avx2.hpp"

#if ONNXLITE_HAS_AVX2

ONNXLITE_TARGET_AVX2
namespace onnxlite::detail::isa_avx2 {

inline constexpr int byte_vectors = 2;

// clang-format off
ONNXLITE_ALWAYS_INLINE IVec load_int(const void* from) { return _mm256_loadu_si256(static_cast<const IVec*>(from)); }
ONNXLITE_ALWAYS_INLINE void store_int(void* to, IVec v) { _mm256_storeu_si256(static_cast<IVec*>(to), v); }
ONNXLITE_ALWAYS_INLINE Vec at_least(Vec v, Vec low) { return _mm256_max_ps(v, low); }

// Words on 16-bit lanes, which wrap.
ONNXLITE_ALWAYS_INLINE IVec add_short(IVec a, IVec b) { return _mm256_add_epi16(a, b); }
ONNXLITE_ALWAYS_INLINE IVec sub_short(IVec a, IVec b) { return _mm256_sub_epi16(a, b); }
/// The dot products of neighbouring 16-bit lanes, in 32 bits.
ONNXLITE_ALWAYS_INLINE IVec short_pair_products(IVec a, IVec b) { return _mm256_madd_epi16(a, b); }
/// The dot products of neighbouring unsigned and signed bytes, in 16 bits. This one SATURATES.
ONNXLITE_ALWAYS_INLINE IVec byte_pair_products(IVec x, IVec w) { return _mm256_maddubs_epi16(x, w); }
// clang-format on

/// Four bytes in every lane. The integer form of this load also occupies an arithmetic unit on AMD processors.
ONNXLITE_ALWAYS_INLINE IVec splat_quad(const uint8_t* four) {
    float word = 0;
    std::memcpy(&word, four, sizeof word);
    return bits_of(splat(word));
}

/// Stops the compiler from regrouping a sum, which makes it run out of registers.
ONNXLITE_ALWAYS_INLINE void settle([[maybe_unused]] IVec& v) {
    ONNXLITE_X86_OPAQUE("+x", v);
}

ONNXLITE_ALWAYS_INLINE void widen_bytes(const uint8_t* from, uint8_t flip, IVec* to) {
    to[0] = _mm256_xor_si256(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)), splat_int(flip));
    to[1] = _mm256_xor_si256(_mm256_cvtepu8_epi32(_mm_loadu_si64(from + 8)), splat_int(flip));
}

ONNXLITE_ALWAYS_INLINE void narrow_bytes(const IVec* from, uint8_t flip, uint8_t* to) {
    const IVec shorts = _mm256_packs_epi32(from[0], from[1]);
    const __m128i mixed = _mm_packus_epi16(_mm256_castsi256_si128(shorts), _mm256_extracti128_si256(shorts, 1));
    const __m128i bytes = _mm_xor_si128(_mm_shuffle_epi32(mixed, 0xD8), _mm_set1_epi8(static_cast<char>(flip)));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to), bytes);
}

ONNXLITE_ALWAYS_INLINE Vec rounded_product(Vec a, Vec b) {
    Vec product = a * b;
    ONNXLITE_X86_OPAQUE("+x", product);
    return product;
}

}  // namespace onnxlite::detail::isa_avx2
ONNXLITE_TARGET_POP

#define ONNXLITE_TARGET_AVX_VNNI ONNXLITE_TARGET_PUSH("avx2,fma,f16c,avxvnni")

ONNXLITE_TARGET_AVX_VNNI
namespace onnxlite::detail::isa_avx2::with_dot {

struct DotQuads {
    using Inputs = IVec;
    using Weights = IVec;

    ONNXLITE_ALWAYS_INLINE static Inputs inputs(const uint8_t* four) { return splat_quad(four); }
    ONNXLITE_ALWAYS_INLINE static Weights weights(const int8_t* four_per_lane) { return load_int(four_per_lane); }

    /// Each lane gains the dot product of its four unsigned bytes in `x` with its four signed ones in `w`.
    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, const IVec& x, const IVec& w) {
        sum = _mm256_dpbusd_avx_epi32(sum, x, w);
        settle(sum);
    }
};

}  // namespace onnxlite::detail::isa_avx2::with_dot
ONNXLITE_TARGET_POP

#endif
