// Defines what compare.hpp declares.
#pragma once

#include "onnxlite/compare/models.hpp"
#include "onnxlite/compare/values.hpp"

namespace onnxlite {

ONNXLITE_ONCE Difference compare_values(const TensorView& actual, const TensorView& expected, Tolerance tolerance) {
    return detail::ValueComparer(tolerance).compare(actual, expected);
}

ONNXLITE_ONCE Result<Comparison> detail::compare_with(RunOnce run, const Model& first, const Model* second,
                                                      std::span<const NamedTensor> inputs,
                                                      const CompareOptions& options) {
    return ModelComparer(run, first, second, options).compare(inputs);
}

}  // namespace onnxlite
