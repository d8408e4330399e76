// The mean and variance of a row of floats, and the scaling that follows, for all normalisations.
#pragma once

#include "onnxlite/backends/cpu/reduce/softmax.hpp"

namespace onnxlite::detail {

/// The mean is `centre + offset`. Kept apart, they lose no digits of a small spread around a large mean.
template <class T>
struct RowMoments {
    T centre = 0;
    T offset = 0;
    T variance = 0;
};

/// out = ((in - centre) factor + shift) scales + biases, where the last two are rows and may be null.
/// `out` may be `in`.
template <class T>
struct RowScaling {
    const T* in = nullptr;
    T* out = nullptr;
    int64_t size = 0;
    T centre = 0;
    T factor = 1;
    T shift = 0;
    const T* scales = nullptr;
    const T* biases = nullptr;
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/reduce/normalize.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
