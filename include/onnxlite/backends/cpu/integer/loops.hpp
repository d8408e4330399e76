// The vector loops of quantising and dequantising.
#pragma once

#include "onnxlite/backends/cpu/integer/quantize.hpp"
#include "onnxlite/backends/cpu/vector_loops.hpp"

namespace onnxlite::detail {

template <>
struct VectorLoops<ByteLoops> {
    template <class = void>
    static void quantize(Isa isa, const float* x, uint8_t* y, int64_t count, const ByteCoding& coding) {
        dispatch(isa, [&](auto tag) { quantize_bytes(tag, x, y, count, coding); });
    }

    template <class = void>
    static void dequantize(Isa isa, const uint8_t* x, float* y, int64_t count, const ByteCoding& coding) {
        dispatch(isa, [&](auto tag) { dequantize_bytes(tag, x, y, count, coding); });
    }

    template <class = void>
    static FloatRange range_of(Isa isa, const float* x, int64_t count) {
        return dispatch(isa, [&](auto tag) { return range_of_floats(tag, x, count); });
    }
};

}  // namespace onnxlite::detail
