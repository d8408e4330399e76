// What the normalisations share.
#pragma once

#include <cmath>

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/loops/row_moments.hpp"

namespace onnxlite::detail {

/// About as many multiply-adds as normalising one element takes time.
inline constexpr int64_t normalization_cost = 12;

template <class T>
T inverse_deviation(T variance, float epsilon) {
    return 1 / std::sqrt(variance + static_cast<T>(epsilon));
}

}  // namespace onnxlite::detail
