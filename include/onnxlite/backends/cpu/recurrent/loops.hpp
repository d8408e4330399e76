// The vector loops of recurrent layers whose weights are not packed.
#pragma once

#include "onnxlite/backends/cpu/integer/loops.hpp"
#include "onnxlite/backends/cpu/recurrent/recurrent.hpp"
#include "onnxlite/ops/quantized/dynamic_quantize_lstm.hpp"

namespace onnxlite::detail {

template <>
struct VectorLoops<DotLoops> {
    template <class T>
    static T add_dot(Isa isa, T sum, const std::byte* weights, const T* vector, int64_t depth) {
        if constexpr (std::is_same_v<T, float>) {
            return sum + dispatch(isa, [&](auto tag) { return dot_in_place(tag, weights, vector, depth); });
        } else {
            return DotLoops::add_dot(isa, sum, weights, vector, depth);
        }
    }
};

template <>
struct VectorLoops<QuantizedLstmLoops> : VectorLoops<ByteLoops>, VectorLoops<DotLoops> {};

}  // namespace onnxlite::detail
