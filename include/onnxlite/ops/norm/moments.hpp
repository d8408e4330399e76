// What the normalisations share: rows of floats go to the vector kernels, and rows of doubles to plain loops.
#pragma once

#include <cmath>

#include "onnxlite/backends/cpu/reduce/normalize.hpp"
#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// About as many multiply-adds as normalising one element takes time.
inline constexpr int64_t normalization_cost = 12;

template <class T>
RowMoments<T> moments_of_row([[maybe_unused]] Isa isa, const T* row, int64_t size, bool is_centred = true) {
    if constexpr (std::is_same_v<T, float>) {
        return dispatch(isa, [&](auto tag) { return row_moments(tag, row, size, is_centred); });
    } else {
        RowMoments<T> moments;
        for (int64_t i = 0; is_centred && i < size; ++i) {
            moments.centre += row[i];
        }
        moments.centre /= static_cast<T>(size);
        for (int64_t i = 0; i < size; ++i) {
            moments.variance += (row[i] - moments.centre) * (row[i] - moments.centre);
        }
        moments.variance /= static_cast<T>(size);
        return moments;
    }
}

template <class T>
void apply_row_scaling([[maybe_unused]] Isa isa, const RowScaling<T>& row) {
    if constexpr (std::is_same_v<T, float>) {
        dispatch(isa, [&](auto tag) { scale_row(tag, row); });
    } else {
        for (int64_t i = 0; i < row.size; ++i) {
            const T y = (row.in[i] - row.centre) * row.factor + row.shift;
            row.out[i] = y * (row.scales != nullptr ? row.scales[i] : 1) + (row.biases != nullptr ? row.biases[i] : 0);
        }
    }
}

template <class T>
T inverse_deviation(T variance, float epsilon) {
    return 1 / std::sqrt(variance + static_cast<T>(epsilon));
}

}  // namespace onnxlite::detail
