// Defines what compare.hpp declares.
#pragma once

#include "onnxlite/toolkit/compare/model_comparer.hpp"
#include "onnxlite/toolkit/compare/value_comparer.hpp"

namespace onnxlite {

ONNXLITE_ONCE Difference compare_values(const TensorView& actual, const TensorView& expected, Tolerance tolerance) {
    return detail::ValueComparer(tolerance).compare(actual, expected);
}

ONNXLITE_ONCE Result<Comparison> detail::compare_with(AddOperators add_runnable, const Model& first,
                                                      const Model* second, std::span<const NamedTensor> inputs,
                                                      const CompareOptions& options) {
    return ModelComparer(add_runnable, first, second, options).compare(inputs);
}

}  // namespace onnxlite
