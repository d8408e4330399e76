// The vocabulary for 8-bit integers with one lane. This file defines what each word means; the other instruction
// sets match it. Bytes are unsigned here: a signed tensor is read and written with its top bits flipped.
#pragma once

#include "onnxlite/backends/cpu/isa/scalar.hpp"
#include "onnxlite/ops/loops/byte_coding.hpp"

namespace onnxlite::detail::isa_scalar {

/// How many vectors `widen_bytes` fills and `narrow_bytes` reads.
inline constexpr int byte_vectors = 1;

ONNXLITE_ALWAYS_INLINE IVec load_int(const uint32_t* from) {
    return *from;
}

ONNXLITE_ALWAYS_INLINE void store_int(uint32_t* to, IVec v) {
    *to = v;
}

/// Each byte, exclusive-or `flip`, becomes a lane.
ONNXLITE_ALWAYS_INLINE void widen_bytes(const uint8_t* from, uint8_t flip, IVec* to) {
    *to = static_cast<IVec>(*from ^ flip);
}

/// The reverse, for lanes from 0 to 255.
ONNXLITE_ALWAYS_INLINE void narrow_bytes(const IVec* from, uint8_t flip, uint8_t* to) {
    *to = static_cast<uint8_t>(*from ^ flip);
}

/// The larger of the two; `low` where `v` is NaN.
ONNXLITE_ALWAYS_INLINE Vec at_least(Vec v, Vec low) {
    return v > low ? v : low;
}

using detail::rounded_product;

/// One step of an integer product: each lane gains the dot product of four inputs with its own four weights.
struct WideningQuads {
    using Inputs = const uint8_t*;
    using Weights = const int8_t*;

    ONNXLITE_ALWAYS_INLINE static Inputs inputs(const uint8_t* four) { return four; }
    ONNXLITE_ALWAYS_INLINE static Weights weights(const int8_t* four_per_lane) { return four_per_lane; }

    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, Inputs x, Weights w) {
        sum += static_cast<IVec>(x[0] * w[0] + x[1] * w[1] + x[2] * w[2] + x[3] * w[3]);
    }
};

}  // namespace onnxlite::detail::isa_scalar
