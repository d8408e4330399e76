// The vocabulary for 8-bit integers on AVX-512. scalar_integer.hpp and avx2_integer.hpp say what each word means.
#pragma once

#include <cstring>

#include "onnxlite/backends/cpu/isa/avx512.hpp"
#include "onnxlite/ops/loops/byte_coding.hpp"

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
template <int Bits> ONNXLITE_ALWAYS_INLINE IVec shift_short(IVec v) { return _mm512_slli_epi16(v, Bits); }
ONNXLITE_ALWAYS_INLINE IVec mul_int(IVec a, IVec b) { return _mm512_mullo_epi32(a, b); }
ONNXLITE_ALWAYS_INLINE IVec splat_byte(int value) { return _mm512_set1_epi8(static_cast<char>(value)); }
ONNXLITE_ALWAYS_INLINE IVec xor_int(IVec a, IVec b) { return _mm512_xor_si512(a, b); }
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

ONNXLITE_ALWAYS_INLINE IVec load_as_shorts(const uint8_t* from) {
    return _mm512_cvtepu8_epi16(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
}

ONNXLITE_ALWAYS_INLINE void store_codes(Tag /*tag*/, const Vec* steps, const ByteCoding& coding, uint8_t* to) {
    const Vec high = splat(static_cast<float>(coding.high - coding.zero));
    const IVec zero = _mm512_set1_epi16(static_cast<int16_t>(coding.zero));
    const IVec first = _mm512_packs_epi32(to_int(minimum(high, steps[0])), to_int(minimum(high, steps[1])));
    const IVec second = _mm512_packs_epi32(to_int(minimum(high, steps[2])), to_int(minimum(high, steps[3])));
    const IVec mixed = _mm512_packus_epi16(_mm512_adds_epi16(first, zero), _mm512_adds_epi16(second, zero));
    const IVec codes = _mm512_max_epu8(mixed, splat_byte(std::min(coding.low, coding.high)));
    const IVec order = _mm512_set_epi32(15, 11, 7, 3, 14, 10, 6, 2, 13, 9, 5, 1, 12, 8, 4, 0);
    store_int(to, xor_int(bits_of(permute(from_bits(codes), order)), splat_byte(coding.flip)));
}

ONNXLITE_ALWAYS_INLINE void store_interleaved(const IVec* four, uint32_t* to) {
    const IVec order = _mm512_set_epi32(15, 11, 7, 3, 14, 10, 6, 2, 13, 9, 5, 1, 12, 8, 4, 0);
    const IVec a = bits_of(permute(from_bits(four[0]), order));
    const IVec b = bits_of(permute(from_bits(four[1]), order));
    const IVec c = bits_of(permute(from_bits(four[2]), order));
    const IVec d = bits_of(permute(from_bits(four[3]), order));
    const IVec low[] = {_mm512_unpacklo_epi8(a, b), _mm512_unpacklo_epi8(c, d)};
    const IVec high[] = {_mm512_unpackhi_epi8(a, b), _mm512_unpackhi_epi8(c, d)};
    store_int(to, _mm512_unpacklo_epi16(low[0], low[1]));
    store_int(to + lanes, _mm512_unpackhi_epi16(low[0], low[1]));
    store_int(to + 2 * lanes, _mm512_unpacklo_epi16(high[0], high[1]));
    store_int(to + 3 * lanes, _mm512_unpackhi_epi16(high[0], high[1]));
}

ONNXLITE_ALWAYS_INLINE int64_t look_up_vectors(Tag /*tag*/, const uint8_t* table, const uint8_t* x, uint8_t* y,
                                               int64_t count) {
    IVec rows[16];
    __m128i before = _mm_setzero_si128();
    for (int i = 0; i < 16; ++i) {
        const __m128i row = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table) + i);
        rows[i] = _mm512_maskz_broadcast_i32x4(all_lanes, i % 8 == 0 ? row : _mm_xor_si128(row, before));
        before = row;
    }
    int64_t at = 0;
    for (; at + 4 * lanes <= count; at += 4 * lanes) {
        IVec indices[] = {load_int(x + at), xor_int(load_int(x + at), splat_byte(128))};
        IVec halves[] = {splat_int(0), splat_int(0)};
        ONNXLITE_UNROLL
        for (int i = 0; i < 16; ++i) {
            halves[i % 2] = xor_int(halves[i % 2], _mm512_shuffle_epi8(rows[i % 2 * 8 + i / 2], indices[i % 2]));
            indices[i % 2] = _mm512_subs_epi8(indices[i % 2], splat_byte(16));
        }
        store_int(y + at, xor_int(halves[0], halves[1]));
    }
    return at;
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

struct DotPairs : DotQuads {
    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, const IVec& x, const IVec& w) {
        sum = _mm512_dpwssd_epi32(sum, x, w);
        settle(sum);
    }
};

}  // namespace onnxlite::detail::isa_avx512::with_dot
ONNXLITE_TARGET_POP

#undef ONNXLITE_AVX512_OPERAND

#endif
