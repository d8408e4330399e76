// The vocabulary for 8-bit integers on WebAssembly's SIMD128. scalar_integer.hpp says what each word means.
#pragma once

#include "onnxlite/backends/cpu/isa/simd128.hpp"

#if ONNXLITE_HAS_SIMD128

namespace onnxlite::detail::isa_simd128 {

inline constexpr int byte_vectors = 4;

// clang-format off
ONNXLITE_ALWAYS_INLINE IVec load_int(const void* from) { return wasm_v128_load(from); }
ONNXLITE_ALWAYS_INLINE void store_int(void* to, IVec v) { wasm_v128_store(to, v); }
ONNXLITE_ALWAYS_INLINE Vec at_least(Vec v, Vec low) { return maximum(v, low); }
ONNXLITE_ALWAYS_INLINE IVec short_pair_products(IVec a, IVec b) { return wasm_i32x4_dot_i16x8(a, b); }
ONNXLITE_ALWAYS_INLINE IVec splat_quad(const uint8_t* four) { return wasm_v128_load32_splat(four); }
/// SIMD128 has no fused multiply-add.
ONNXLITE_ALWAYS_INLINE Vec rounded_product(Vec a, Vec b) { return a * b; }
// clang-format on

ONNXLITE_ALWAYS_INLINE void widen_bytes(const uint8_t* from, uint8_t flip, IVec* to) {
    const IVec bytes = wasm_v128_xor(load_int(from), wasm_u8x16_splat(flip));
    const IVec low = wasm_u16x8_extend_low_u8x16(bytes);
    const IVec high = wasm_u16x8_extend_high_u8x16(bytes);
    to[0] = wasm_u32x4_extend_low_u16x8(low);
    to[1] = wasm_u32x4_extend_high_u16x8(low);
    to[2] = wasm_u32x4_extend_low_u16x8(high);
    to[3] = wasm_u32x4_extend_high_u16x8(high);
}

ONNXLITE_ALWAYS_INLINE void narrow_bytes(const IVec* from, uint8_t flip, uint8_t* to) {
    const IVec low = wasm_i16x8_narrow_i32x4(from[0], from[1]);
    const IVec high = wasm_i16x8_narrow_i32x4(from[2], from[3]);
    store_int(to, wasm_v128_xor(wasm_u8x16_narrow_i16x8(low, high), wasm_u8x16_splat(flip)));
}

/// Widens both sides to 16 bits, the even bytes apart from the odd.
struct WideningQuads {
    struct Inputs {
        IVec even;
        IVec odd;
    };

    using Weights = Inputs;

    ONNXLITE_ALWAYS_INLINE static Inputs inputs(const uint8_t* four) {
        const IVec x = splat_quad(four);
        return {and_int(x, wasm_i16x8_splat(0xFF)), wasm_u16x8_shr(x, 8)};
    }

    ONNXLITE_ALWAYS_INLINE static Weights weights(const int8_t* four_per_lane) {
        const IVec w = load_int(four_per_lane);
        return {wasm_i16x8_shr(wasm_i16x8_shl(w, 8), 8), wasm_i16x8_shr(w, 8)};
    }

    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, const Inputs& x, const Weights& w) {
        sum = add_int(sum, add_int(wasm_i32x4_dot_i16x8(x.even, w.even), wasm_i32x4_dot_i16x8(x.odd, w.odd)));
    }
};

}  // namespace onnxlite::detail::isa_simd128

#endif
