// Conversions between floats and 8-bit integers. They give the same bits on every instruction set.
#pragma once

#include "onnxlite/backends/cpu/isa/avx2_integer.hpp"
#include "onnxlite/backends/cpu/isa/avx512_integer.hpp"
#include "onnxlite/backends/cpu/isa/neon_integer.hpp"
#include "onnxlite/backends/cpu/isa/scalar_integer.hpp"
#include "onnxlite/backends/cpu/isa/simd128_integer.hpp"
#include "onnxlite/backends/cpu/isa/sse2_integer.hpp"
#include "onnxlite/backends/cpu/isa/vector.hpp"
#include "onnxlite/ops/loops/byte_coding.hpp"

namespace onnxlite::detail {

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

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/integer/quantize.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
