// The mean and variance of a row, and the scaling that follows, for all normalisations.
#pragma once

#include <type_traits>

#include "onnxlite/platform/isa.hpp"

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

struct NormalizationLoops {
    /// Without `is_centred`, the mean is taken to be 0.
    template <class T>
    static RowMoments<T> moments(Isa /*isa*/, const T* row, int64_t size, bool is_centred = true) {
        double mean = 0;
        for (int64_t i = 0; is_centred && i < size; ++i) {
            mean += static_cast<double>(row[i]);
        }
        mean /= static_cast<double>(size);
        double squares = 0;
        for (int64_t i = 0; i < size; ++i) {
            squares += (static_cast<double>(row[i]) - mean) * (static_cast<double>(row[i]) - mean);
        }
        const auto centre = static_cast<T>(mean);
        const T offset = std::is_same_v<T, double> ? 0 : static_cast<T>(mean - static_cast<double>(centre));
        return {centre, offset, static_cast<T>(squares / static_cast<double>(size))};
    }

    /// The same for `count` rows that follow one another.
    template <class T>
    static void moments_of_rows(Isa isa, const T* rows, int64_t size, int64_t count, bool is_centred,
                                RowMoments<T>* results) {
        for (int64_t i = 0; i < count; ++i) {
            results[i] = moments(isa, rows + i * size, size, is_centred);
        }
    }

    template <class T>
    static void scale(Isa /*isa*/, const RowScaling<T>& row) {
        for (int64_t i = 0; i < row.size; ++i) {
            const T y = (row.in[i] - row.centre) * row.factor + row.shift;
            row.out[i] = y * (row.scales != nullptr ? row.scales[i] : 1) + (row.biases != nullptr ? row.biases[i] : 0);
        }
    }
};

}  // namespace onnxlite::detail
