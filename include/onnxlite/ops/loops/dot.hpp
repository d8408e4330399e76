// The product of a vector with weights that are read where they lie.
#pragma once

#include <cstring>

#include "onnxlite/platform/isa.hpp"

namespace onnxlite::detail {

struct DotLoops {
    /// Adds the product to `sum`. The weights are elements of type `T` at any byte address.
    template <class T>
    static T add_dot(Isa /*isa*/, T sum, const std::byte* weights, const T* vector, int64_t depth) {
        for (int64_t k = 0; k < depth; ++k, weights += sizeof(T)) {
            T weight;
            std::memcpy(&weight, weights, sizeof(T));
            sum += weight * vector[k];
        }
        return sum;
    }
};

}  // namespace onnxlite::detail
