// The vector vocabulary with one lane. This file defines what each word means; the other instruction sets match it.
// Vec also has + - * / and unary minus. No load or store needs more alignment than that of its element.
#pragma once

#include <bit>
#include <cmath>
#include <cstring>

#include "onnxlite/core/config.hpp"
#include "onnxlite/platform/isa.hpp"

namespace onnxlite::detail::isa_scalar {

/// The first argument of every kernel: argument-dependent lookup finds the kernel in this namespace.
struct Tag {
    static constexpr Isa isa = Isa::Scalar;
};

using Vec = float;      ///< `lanes` floats.
using IVec = uint32_t;  ///< `lanes` 32-bit integers.
using Mask = bool;      ///< `lanes` truth values.

inline constexpr int lanes = 1;
inline constexpr int vector_registers = 16;

// clang-format off
ONNXLITE_ALWAYS_INLINE Vec splat(float value) { return value; }
ONNXLITE_ALWAYS_INLINE Vec load(const float* from) { return *from; }
ONNXLITE_ALWAYS_INLINE void store(float* to, Vec v) { *to = v; }

/// Touch only the first `count` lanes, from 0 to `lanes - 1`. The other lanes load as zero.
ONNXLITE_ALWAYS_INLINE Vec load_first(const float* /*from*/, int /*count*/) { return 0; }
ONNXLITE_ALWAYS_INLINE void store_first(float* /*to*/, Vec /*v*/, int /*count*/) {}

/// a * b + c, rounded once where the instruction set can.
ONNXLITE_ALWAYS_INLINE Vec mul_add(Vec a, Vec b, Vec c) {
#ifdef __FP_FAST_FMAF
    return __builtin_fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

/// A NaN in `b` is kept; a NaN in `a` may or may not be. They take floats: use std::min on integers.
ONNXLITE_ALWAYS_INLINE Vec minimum(Vec a, Vec b) { return a < b ? a : b; }
ONNXLITE_ALWAYS_INLINE Vec maximum(Vec a, Vec b) { return a > b ? a : b; }
ONNXLITE_ALWAYS_INLINE Vec square_root(Vec v) { return std::sqrt(v); }
ONNXLITE_ALWAYS_INLINE Vec round_even(Vec v) { return std::nearbyint(v); }

/// False where either side is NaN.
ONNXLITE_ALWAYS_INLINE Mask is_less(Vec a, Vec b) { return a < b; }
ONNXLITE_ALWAYS_INLINE Mask is_equal(Vec a, Vec b) { return a == b; }
ONNXLITE_ALWAYS_INLINE Vec select(Mask mask, Vec if_true, Vec if_false) { return mask ? if_true : if_false; }
ONNXLITE_ALWAYS_INLINE bool all_true(Mask mask) { return mask; }

/// Across the lanes. The maximum may or may not keep a NaN.
ONNXLITE_ALWAYS_INLINE float sum_of_lanes(Vec v) { return v; }
ONNXLITE_ALWAYS_INLINE float max_of_lanes(Vec v) { return v; }

ONNXLITE_ALWAYS_INLINE IVec splat_int(int32_t value) { return static_cast<IVec>(value); }
ONNXLITE_ALWAYS_INLINE IVec bits_of(Vec v) { return std::bit_cast<IVec>(v); }
ONNXLITE_ALWAYS_INLINE Vec from_bits(IVec v) { return std::bit_cast<Vec>(v); }
ONNXLITE_ALWAYS_INLINE IVec add_int(IVec a, IVec b) { return a + b; }
ONNXLITE_ALWAYS_INLINE IVec sub_int(IVec a, IVec b) { return a - b; }
ONNXLITE_ALWAYS_INLINE IVec and_int(IVec a, IVec b) { return a & b; }
ONNXLITE_ALWAYS_INLINE IVec or_int(IVec a, IVec b) { return a | b; }
template <int Bits> ONNXLITE_ALWAYS_INLINE IVec shift_left(IVec v) { return v << Bits; }
/// Copies the sign bit.
template <int Bits> ONNXLITE_ALWAYS_INLINE IVec shift_right(IVec v) {
    return static_cast<IVec>(static_cast<int32_t>(v) >> Bits);
}

/// Signed. `to_int` rounds to nearest even; outside the range of int32, its result is unspecified.
ONNXLITE_ALWAYS_INLINE Vec to_float(IVec v) { return static_cast<float>(static_cast<int32_t>(v)); }
ONNXLITE_ALWAYS_INLINE IVec to_int(Vec v) { return static_cast<IVec>(std::lrint(v)); }

/// Lane i takes lane `sources[i]` of `v`. From a source that is no lane, it takes anything.
ONNXLITE_ALWAYS_INLINE Vec permute(Vec v, IVec /*sources*/) { return v; }

/// Swaps lane j of row i with lane i of row j, in `lanes` rows.
ONNXLITE_ALWAYS_INLINE void transpose_lanes(Vec* /*rows*/) {}
// clang-format on

/// sum += a * b, for the inner loop of a register tile.
ONNXLITE_ALWAYS_INLINE void add_product(Vec& sum, Vec a, Vec b) {
    sum = mul_add(a, b, sum);
}

/// Floats at any byte address, as weights lie in a model's file.
ONNXLITE_ALWAYS_INLINE Vec load_bytes(const void* from) {
    Vec v = 0;
    std::memcpy(&v, from, sizeof v);
    return v;
}

/// `lanes` float16 numbers at any byte address.
ONNXLITE_ALWAYS_INLINE Vec load_half(const void* from) {
    uint16_t half = 0;
    std::memcpy(&half, from, sizeof half);
    const uint32_t sign = uint32_t{half & 0x8000U} << 16;
    const uint32_t magnitude = half & 0x7FFFU;
    if (magnitude < 0x0400) {
        return from_bits(sign | bits_of(static_cast<float>(magnitude) * 0x1p-24F));
    }
    const uint32_t exponent_shift = magnitude < 0x7C00 ? 127 - 15 : 255 - 31;
    return from_bits(sign | ((magnitude << 13) + (exponent_shift << 23)));
}

}  // namespace onnxlite::detail::isa_scalar
