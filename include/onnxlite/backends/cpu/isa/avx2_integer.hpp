// The vocabulary for 8-bit integers on AVX2. scalar_integer.hpp says what the common words mean.
#pragma once

#include <cstring>

#include "onnxlite/backends/cpu/isa/avx2.hpp"
#include "onnxlite/ops/loops/byte_coding.hpp"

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
template <int Bits> ONNXLITE_ALWAYS_INLINE IVec shift_short(IVec v) { return _mm256_slli_epi16(v, Bits); }
ONNXLITE_ALWAYS_INLINE IVec mul_int(IVec a, IVec b) { return _mm256_mullo_epi32(a, b); }
ONNXLITE_ALWAYS_INLINE IVec splat_byte(int value) { return _mm256_set1_epi8(static_cast<char>(value)); }
ONNXLITE_ALWAYS_INLINE IVec xor_int(IVec a, IVec b) { return _mm256_xor_si256(a, b); }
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

/// Each of `2 * lanes` unsigned bytes becomes a 16-bit lane.
ONNXLITE_ALWAYS_INLINE IVec load_as_shorts(const uint8_t* from) {
    return _mm256_cvtepu8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}

/// As in integer_finish.inl. NaN converts to the lowest integer, and the packing saturates.
ONNXLITE_ALWAYS_INLINE void store_codes(Tag /*tag*/, const Vec* steps, const ByteCoding& coding, uint8_t* to) {
    const Vec high = splat(static_cast<float>(coding.high - coding.zero));
    const IVec zero = _mm256_set1_epi16(static_cast<int16_t>(coding.zero));
    const IVec first = _mm256_packs_epi32(to_int(minimum(high, steps[0])), to_int(minimum(high, steps[1])));
    const IVec second = _mm256_packs_epi32(to_int(minimum(high, steps[2])), to_int(minimum(high, steps[3])));
    const IVec mixed = _mm256_packus_epi16(_mm256_adds_epi16(first, zero), _mm256_adds_epi16(second, zero));
    const IVec codes = _mm256_max_epu8(mixed, splat_byte(std::min(coding.low, coding.high)));
    const IVec order = _mm256_set_epi32(7, 3, 6, 2, 5, 1, 4, 0);
    store_int(to, xor_int(bits_of(permute(from_bits(codes), order)), splat_byte(coding.flip)));
}

/// Transposes four vectors of bytes: word i of the result has byte i of each.
ONNXLITE_ALWAYS_INLINE void store_interleaved(const IVec* four, uint32_t* to) {
    const IVec order = _mm256_set_epi32(7, 5, 3, 1, 6, 4, 2, 0);
    const IVec a = bits_of(permute(from_bits(four[0]), order));
    const IVec b = bits_of(permute(from_bits(four[1]), order));
    const IVec c = bits_of(permute(from_bits(four[2]), order));
    const IVec d = bits_of(permute(from_bits(four[3]), order));
    const IVec low[] = {_mm256_unpacklo_epi8(a, b), _mm256_unpacklo_epi8(c, d)};
    const IVec high[] = {_mm256_unpackhi_epi8(a, b), _mm256_unpackhi_epi8(c, d)};
    store_int(to, _mm256_unpacklo_epi16(low[0], low[1]));
    store_int(to + lanes, _mm256_unpackhi_epi16(low[0], low[1]));
    store_int(to + 2 * lanes, _mm256_unpacklo_epi16(high[0], high[1]));
    store_int(to + 3 * lanes, _mm256_unpackhi_epi16(high[0], high[1]));
}

/// Returns how many bytes filled whole vectors. A shuffle reads a row of 16 entries, and gives zero for a negative
/// index. So counting down by 16 selects a byte's own row and those before it in its half, whose differences add up to
/// its own.
ONNXLITE_ALWAYS_INLINE int64_t look_up_vectors(Tag /*tag*/, const uint8_t* table, const uint8_t* x, uint8_t* y,
                                               int64_t count) {
    IVec rows[16];
    __m128i before = _mm_setzero_si128();
    for (int i = 0; i < 16; ++i) {
        const __m128i row = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table) + i);
        rows[i] = _mm256_broadcastsi128_si256(i % 8 == 0 ? row : _mm_xor_si128(row, before));
        before = row;
    }
    int64_t at = 0;
    for (; at + 4 * lanes <= count; at += 4 * lanes) {
        IVec indices[] = {load_int(x + at), xor_int(load_int(x + at), splat_byte(128))};
        IVec halves[] = {splat_int(0), splat_int(0)};
        ONNXLITE_UNROLL
        for (int i = 0; i < 16; ++i) {
            halves[i % 2] = xor_int(halves[i % 2], _mm256_shuffle_epi8(rows[i % 2 * 8 + i / 2], indices[i % 2]));
            indices[i % 2] = _mm256_subs_epi8(indices[i % 2], splat_byte(16));
        }
        store_int(y + at, xor_int(halves[0], halves[1]));
    }
    return at;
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

/// The same for two signed 16-bit numbers in place of four bytes.
struct DotPairs : DotQuads {
    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, const IVec& x, const IVec& w) {
        sum = _mm256_dpwssd_avx_epi32(sum, x, w);
        settle(sum);
    }
};

}  // namespace onnxlite::detail::isa_avx2::with_dot
ONNXLITE_TARGET_POP

#endif
