// The vector vocabulary for WebAssembly's SIMD128. scalar.hpp says what each word means.
#pragma once

#include "onnxlite/core/config.hpp"
#include "onnxlite/platform/isa.hpp"
#include "onnxlite/platform/target.hpp"

#if ONNXLITE_HAS_SIMD128

#include <wasm_simd128.h>

namespace onnxlite::detail::isa_simd128 {

struct Tag {
    static constexpr Isa isa = Isa::Simd128;
};

/// The intrinsics know only vectors of integers, on which `+` would add integers.
using Vec = float __attribute__((vector_size(16)));
using IVec = v128_t;
using Mask = v128_t;

inline constexpr int lanes = 4;
inline constexpr int vector_registers = 16;  // The fewest of any processor under the engine.

// clang-format off
ONNXLITE_ALWAYS_INLINE IVec bits_of(Vec v) { return __builtin_bit_cast(IVec, v); }
ONNXLITE_ALWAYS_INLINE Vec from_bits(IVec v) { return __builtin_bit_cast(Vec, v); }

ONNXLITE_ALWAYS_INLINE Vec splat(float value) { return from_bits(wasm_f32x4_splat(value)); }
ONNXLITE_ALWAYS_INLINE Vec load(const float* from) { return from_bits(wasm_v128_load(from)); }
ONNXLITE_ALWAYS_INLINE Vec load_bytes(const void* from) { return from_bits(wasm_v128_load(from)); }
ONNXLITE_ALWAYS_INLINE void store(float* to, Vec v) { wasm_v128_store(to, bits_of(v)); }

ONNXLITE_ALWAYS_INLINE Vec mul_add(Vec a, Vec b, Vec c) { return a * b + c; }
/// The "pseudo" forms are one instruction on x86, where the exact ones take eight.
ONNXLITE_ALWAYS_INLINE Vec minimum(Vec a, Vec b) { return from_bits(wasm_f32x4_pmin(bits_of(b), bits_of(a))); }
ONNXLITE_ALWAYS_INLINE Vec maximum(Vec a, Vec b) { return from_bits(wasm_f32x4_pmax(bits_of(b), bits_of(a))); }
ONNXLITE_ALWAYS_INLINE Vec square_root(Vec v) { return from_bits(wasm_f32x4_sqrt(bits_of(v))); }
ONNXLITE_ALWAYS_INLINE Vec round_even(Vec v) { return from_bits(wasm_f32x4_nearest(bits_of(v))); }

ONNXLITE_ALWAYS_INLINE Mask is_less(Vec a, Vec b) { return wasm_f32x4_lt(bits_of(a), bits_of(b)); }
ONNXLITE_ALWAYS_INLINE Mask is_equal(Vec a, Vec b) { return wasm_f32x4_eq(bits_of(a), bits_of(b)); }
ONNXLITE_ALWAYS_INLINE Vec select(Mask mask, Vec if_true, Vec if_false) {
    return from_bits(wasm_v128_bitselect(bits_of(if_true), bits_of(if_false), mask));
}
ONNXLITE_ALWAYS_INLINE bool all_true(Mask mask) { return wasm_i32x4_all_true(mask); }

ONNXLITE_ALWAYS_INLINE IVec splat_int(int32_t value) { return wasm_i32x4_splat(value); }
ONNXLITE_ALWAYS_INLINE IVec add_int(IVec a, IVec b) { return wasm_i32x4_add(a, b); }
ONNXLITE_ALWAYS_INLINE IVec sub_int(IVec a, IVec b) { return wasm_i32x4_sub(a, b); }
ONNXLITE_ALWAYS_INLINE IVec and_int(IVec a, IVec b) { return wasm_v128_and(a, b); }
ONNXLITE_ALWAYS_INLINE IVec or_int(IVec a, IVec b) { return wasm_v128_or(a, b); }
template <int Bits> ONNXLITE_ALWAYS_INLINE IVec shift_left(IVec v) { return wasm_i32x4_shl(v, Bits); }
template <int Bits> ONNXLITE_ALWAYS_INLINE IVec shift_right(IVec v) { return wasm_i32x4_shr(v, Bits); }
ONNXLITE_ALWAYS_INLINE Vec to_float(IVec v) { return from_bits(wasm_f32x4_convert_i32x4(v)); }
ONNXLITE_ALWAYS_INLINE IVec to_int(Vec v) { return wasm_i32x4_trunc_sat_f32x4(bits_of(round_even(v))); }
// clang-format on

ONNXLITE_ALWAYS_INLINE void add_product(Vec& sum, Vec a, Vec b) {
    sum = mul_add(a, b, sum);
}

ONNXLITE_ALWAYS_INLINE Vec load_first(const float* from, int count) {
    return Vec{count > 0 ? from[0] : 0, count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, 0};
}

ONNXLITE_ALWAYS_INLINE void store_first(float* to, Vec v, int count) {
    if ((count & 2) != 0) {
        wasm_v128_store64_lane(to, bits_of(v), 0);
        v = __builtin_shufflevector(v, v, 2, 3, 2, 3);
        to += 2;
    }
    if ((count & 1) != 0) {
        *to = v[0];
    }
}

/// Moves the bits to a float's places and scales by the difference of the biases, which is exact for denormal numbers
/// too: WebAssembly never flushes them.
ONNXLITE_ALWAYS_INLINE Vec load_half(const void* from) {
    const IVec half = wasm_u32x4_load16x4(from);
    const IVec magnitude = and_int(half, splat_int(0x7FFF));
    const IVec finite = bits_of(from_bits(shift_left<13>(magnitude)) * splat(0x1p112F));
    const IVec special = and_int(wasm_i32x4_gt(magnitude, splat_int(0x7BFF)), splat_int(0x7F800000));
    return from_bits(or_int(or_int(finite, special), shift_left<16>(sub_int(half, magnitude))));
}

ONNXLITE_ALWAYS_INLINE Vec permute(Vec v, IVec sources) {
    const IVec bytes = add_int(wasm_i32x4_mul(sources, splat_int(0x04040404)), splat_int(0x03020100));
    return from_bits(wasm_i8x16_swizzle(bits_of(v), bytes));
}

ONNXLITE_ALWAYS_INLINE float sum_of_lanes(Vec v) {
    v = v + __builtin_shufflevector(v, v, 2, 3, 2, 3);
    return v[0] + v[1];
}

ONNXLITE_ALWAYS_INLINE float max_of_lanes(Vec v) {
    v = maximum(v, __builtin_shufflevector(v, v, 2, 3, 2, 3));
    return maximum(v, __builtin_shufflevector(v, v, 1, 1, 1, 1))[0];
}

ONNXLITE_ALWAYS_INLINE void transpose_lanes(Vec* rows) {
    const Vec low01 = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
    const Vec low23 = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
    const Vec high01 = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
    const Vec high23 = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
    rows[0] = __builtin_shufflevector(low01, low23, 0, 1, 4, 5);
    rows[1] = __builtin_shufflevector(low01, low23, 2, 3, 6, 7);
    rows[2] = __builtin_shufflevector(high01, high23, 0, 1, 4, 5);
    rows[3] = __builtin_shufflevector(high01, high23, 2, 3, 6, 7);
}

}  // namespace onnxlite::detail::isa_simd128

#endif
