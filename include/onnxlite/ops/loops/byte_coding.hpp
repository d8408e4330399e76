// Conversions between floats and 8-bit integers. Every back end gives the same bits.
#pragma once

#include <algorithm>

#include "onnxlite/platform/isa.hpp"

namespace onnxlite::detail {

/// How bytes stand for numbers. A signed byte with its top bit flipped is an unsigned one that is 128 larger, so
/// `zero`, `low` and `high` are always from 0 to 255.
struct ByteCoding {
    float scale = 1;
    int32_t zero = 0;
    uint8_t flip = 0;  ///< 128 for signed bytes.
    int32_t low = 0;   ///< Results are clamped to these.
    int32_t high = 255;

    constexpr bool operator==(const ByteCoding&) const = default;

    constexpr int32_t centred(uint8_t byte) const { return (byte ^ flip) - zero; }

    /// Rounds a number of steps from zero to its code, which is not flipped yet. NaN gives the lowest.
    constexpr int32_t code_of(float steps) const {
        constexpr float rounder = 0x1.8p23F;  // Adding it leaves a small float, rounded to even, in the low bits.
        const auto least = static_cast<float>(low - zero);
        const float bounded = std::min(steps > least ? steps : least, static_cast<float>(high - zero));
        return std::bit_cast<int32_t>(bounded + rounder) - std::bit_cast<int32_t>(rounder) + zero;
    }
};

/// Always holds 0. NaN is ignored.
struct FloatRange {
    float low = 0;
    float high = 0;
};

/// A product that the compiler cannot fuse with a later addition, which only some processors would do.
ONNXLITE_ALWAYS_INLINE float rounded_product(float a, float b) {
#ifdef __FP_FAST_FMAF
    const volatile float product = a * b;
    return product;
#else
    return a * b;
#endif
}

struct ByteLoops {
    static void quantize(Isa /*isa*/, const float* x, uint8_t* y, int64_t count, const ByteCoding& coding) {
        for (int64_t i = 0; i < count; ++i) {
            y[i] = static_cast<uint8_t>(coding.code_of(x[i] / coding.scale) ^ coding.flip);
        }
    }

    static void dequantize(Isa /*isa*/, const uint8_t* x, float* y, int64_t count, const ByteCoding& coding) {
        for (int64_t i = 0; i < count; ++i) {
            y[i] = static_cast<float>(coding.centred(x[i])) * coding.scale;
        }
    }

    static FloatRange range_of(Isa /*isa*/, const float* x, int64_t count) {
        FloatRange range;
        for (int64_t i = 0; i < count; ++i) {
            range = {std::min(range.low, x[i]), std::max(range.high, x[i])};
        }
        return range;
    }
};

}  // namespace onnxlite::detail
