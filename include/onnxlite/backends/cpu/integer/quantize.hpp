// Conversions between floats and 8-bit integers. They give the same bits on every instruction set.
#pragma once

#include "onnxlite/backends/cpu/isa/avx2_integer.hpp"
#include "onnxlite/backends/cpu/isa/avx512_integer.hpp"
#include "onnxlite/backends/cpu/isa/neon_integer.hpp"
#include "onnxlite/backends/cpu/isa/scalar_integer.hpp"
#include "onnxlite/backends/cpu/isa/simd128_integer.hpp"
#include "onnxlite/backends/cpu/isa/sse2_integer.hpp"
#include "onnxlite/backends/cpu/isa/vector.hpp"

namespace onnxlite::detail {

/// How bytes stand for numbers. A signed byte with its top bit flipped is an unsigned one that is 128 larger, so
/// `zero`, `low` and `high` are always from 0 to 255.
struct ByteCoding {
    float scale = 1;
    int32_t zero = 0;
    uint8_t flip = 0;  ///< 128 for signed bytes.
    int32_t low = 0;   ///< Results are clamped to these.
    int32_t high = 255;

    constexpr int32_t centred(uint8_t byte) const { return (byte ^ flip) - zero; }
};

/// Fewer than `Limit`, a power of two. A call of memcpy would make a vector loop save all its registers.
template <int Limit>
ONNXLITE_ALWAYS_INLINE void copy_few_bytes(uint8_t* to, const uint8_t* from, int64_t count) {
    ONNXLITE_UNROLL
    for (int size = Limit / 2; size > 0; size /= 2) {
        if ((count & size) != 0) {
            std::memcpy(to, from, static_cast<size_t>(size));
            to += size;
            from += size;
        }
    }
}

/// Always holds 0. NaN is ignored.
struct FloatRange {
    float low = 0;
    float high = 0;
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/integer/quantize.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
