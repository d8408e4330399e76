// The vocabulary for 8-bit integers on SSE2. scalar_integer.hpp says what each word means.
#pragma once

#include <cstring>

#include "onnxlite/backends/cpu/isa/sse2.hpp"

#if ONNXLITE_HAS_SSE2

namespace onnxlite::detail::isa_sse2 {

inline constexpr int byte_vectors = 4;

// clang-format off
ONNXLITE_ALWAYS_INLINE IVec load_int(const void* from) { return _mm_loadu_si128(static_cast<const IVec*>(from)); }
ONNXLITE_ALWAYS_INLINE void store_int(void* to, IVec v) { _mm_storeu_si128(static_cast<IVec*>(to), v); }
ONNXLITE_ALWAYS_INLINE Vec at_least(Vec v, Vec low) { return _mm_max_ps(v, low); }
ONNXLITE_ALWAYS_INLINE IVec short_pair_products(IVec a, IVec b) { return _mm_madd_epi16(a, b); }
// clang-format on

ONNXLITE_ALWAYS_INLINE IVec splat_quad(const uint8_t* four) {
    int32_t word = 0;
    std::memcpy(&word, four, sizeof word);
    return splat_int(word);
}

ONNXLITE_ALWAYS_INLINE void widen_bytes(const uint8_t* from, uint8_t flip, IVec* to) {
    const IVec zero = _mm_setzero_si128();
    const IVec bytes = _mm_xor_si128(load_int(from), _mm_set1_epi8(static_cast<char>(flip)));
    const IVec low = _mm_unpacklo_epi8(bytes, zero);
    const IVec high = _mm_unpackhi_epi8(bytes, zero);
    to[0] = _mm_unpacklo_epi16(low, zero);
    to[1] = _mm_unpackhi_epi16(low, zero);
    to[2] = _mm_unpacklo_epi16(high, zero);
    to[3] = _mm_unpackhi_epi16(high, zero);
}

ONNXLITE_ALWAYS_INLINE void narrow_bytes(const IVec* from, uint8_t flip, uint8_t* to) {
    const IVec bytes = _mm_packus_epi16(_mm_packs_epi32(from[0], from[1]), _mm_packs_epi32(from[2], from[3]));
    store_int(to, _mm_xor_si128(bytes, _mm_set1_epi8(static_cast<char>(flip))));
}

ONNXLITE_ALWAYS_INLINE Vec rounded_product(Vec a, Vec b) {
    Vec product = a * b;
    ONNXLITE_X86_OPAQUE("+x", product);
    return product;
}

/// Widens both sides to 16 bits.
struct WideningQuads {
    struct Inputs {
        IVec even;
        IVec odd;
    };

    using Weights = Inputs;

    ONNXLITE_ALWAYS_INLINE static Inputs inputs(const uint8_t* four) {
        const IVec x = splat_quad(four);
        return {and_int(x, _mm_set1_epi16(0xFF)), _mm_srli_epi16(x, 8)};
    }

    ONNXLITE_ALWAYS_INLINE static Weights weights(const int8_t* four_per_lane) {
        const IVec w = load_int(four_per_lane);
        return {_mm_srai_epi16(_mm_slli_epi16(w, 8), 8), _mm_srai_epi16(w, 8)};
    }

    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, const Inputs& x, const Weights& w) {
        sum = add_int(sum, add_int(_mm_madd_epi16(x.even, w.even), _mm_madd_epi16(x.odd, w.odd)));
    }
};

}  // namespace onnxlite::detail::isa_sse2

#endif
