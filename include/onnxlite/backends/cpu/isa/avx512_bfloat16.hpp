// The vocabulary of AVX-512 BF16. A vector holds sixteen pairs of bfloat16.
#pragma once

#include <cstring>

#include "onnxlite/backends/cpu/isa/avx512.hpp"

#if ONNXLITE_HAS_AVX512

#if ONNXLITE_EMULATE_AVX512
#define ONNXLITE_TARGET_BF16 ONNXLITE_TARGET_AVX512
#else
#define ONNXLITE_TARGET_BF16 ONNXLITE_TARGET_PUSH("avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl,avx512bf16")
#endif

ONNXLITE_TARGET_BF16
namespace onnxlite::detail::isa_avx512::with_bfloat16 {

/// Compilers disagree on what `__m512bh` is, and have no cast for it in common.
ONNXLITE_ALWAYS_INLINE __m512bh as_pairs(IVec bits) {
    __m512bh pairs;
    std::memcpy(&pairs, &bits, sizeof pairs);
    return pairs;
}

/// The floats of `low` and then those of `high`, each rounded to the nearest. Denormal numbers become zero.
ONNXLITE_ALWAYS_INLINE IVec round_to_bfloat16(Vec low, Vec high) {
    const __m512bh pairs = _mm512_cvtne2ps_pbh(high, low);
    IVec bits;
    std::memcpy(&bits, &pairs, sizeof bits);
    return bits;
}

/// Adds to each lane the two products of its pairs.
ONNXLITE_ALWAYS_INLINE void add_pair_products(Vec& sum, IVec a, IVec b) {
    sum = _mm512_dpbf16_ps(sum, as_pairs(a), as_pairs(b));
}

}  // namespace onnxlite::detail::isa_avx512::with_bfloat16
ONNXLITE_TARGET_POP

#endif
