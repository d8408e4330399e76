// The vector loops of recurrent layers whose weights are not packed.
#pragma once

#include "onnxlite/backends/cpu/recurrent/recurrent.hpp"
#include "onnxlite/backends/cpu/vector_loops.hpp"
#include "onnxlite/ops/loops/dot.hpp"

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

}  // namespace onnxlite::detail
