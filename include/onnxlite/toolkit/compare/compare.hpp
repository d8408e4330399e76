// Finds where two values differ, and the first value at which two models do.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "onnxlite/exec/executor.hpp"

namespace onnxlite {

/// A floating-point element matches if `|actual - expected| <= absolute + relative * |expected|`, and NaN matches NaN.
/// All other elements must be equal. The backend tests of ONNX use `{1e-3, 1e-7}`.
struct Tolerance {
    double relative = 1e-3;

    /// None stands for `relative` times the mean magnitude of the expected tensor, which forgives the rounding of
    /// sums that come out near zero. `relative` is then at least 8 rounding steps of a 16-bit type.
    std::optional<double> absolute = std::nullopt;
};

/// It points into the values that were compared.
struct Difference {
    double absolute_error = 0;  ///< The largest of any element; infinite if only one side is NaN or infinite.
    double relative_error = 0;  ///< The Euclidean norm of the errors over that of the expected elements.

    /// How many elements of `actual` lie outside the tolerance, or 1 if it has another type or shape than `expected`.
    size_t count = 0;
    size_t first = 0;  ///< The index of the first such element.
    size_t worst = 0;  ///< And of the one that lies farthest outside.

    /// The values, or for containers, the first items that differ. Complex numbers appear as pairs of real ones.
    TensorView actual;
    TensorView expected;
    std::vector<size_t> items;  ///< The way to those items. A map's keys are item 0, and its values item 1.

    explicit operator bool() const { return count > 0; }
};

/// Takes values of any type.
ONNXLITE_ONCE Difference compare_values(const TensorView& actual, const TensorView& expected, Tolerance tolerance = {});

struct CompareOptions {
    Tolerance tolerance = {};
    Options executor = {};      ///< For every run, but expected values are in float. `outputs` are ignored.
    bool outputs_only = false;  ///< Spares the time and the memory that inner values take.
};

struct ComparedValue {
    std::string name;
    std::string node;  ///< The name and the operator of the node that computes it; empty if none does.
    std::string op_type;
    Tensor actual;
    Tensor expected;
    Difference difference;
};

struct Comparison {
    std::optional<ComparedValue> first_difference;  ///< In the order of computation. None if all agree.
    std::vector<ComparedValue> outputs;             ///< Each output that the other model also has, in any role.
    std::vector<std::string> unmatched_outputs;     ///< Those that only one of the models has.
    size_t value_count = 0;                         ///< How many values were compared, outputs included.
};

namespace detail {

/// Without `second`, `first` is compared with itself optimised.
ONNXLITE_ONCE Result<Comparison> compare_with(AddOperators add_runnable, const Model& first, const Model* second,
                                              std::span<const NamedTensor> inputs, const CompareOptions& options);

}  // namespace detail

/// Runs both models, and compares the outputs and every inner value that has the same name in both. `inputs` go by
/// the names in `expected`. Inputs and outputs whose names do not match are paired by position, if they are as many.
template <class Ops = detail::DefaultOps>
Result<Comparison> compare_models(const Model& actual, const Model& expected, std::span<const NamedTensor> inputs,
                                  const CompareOptions& options = {}) {
    return detail::compare_with(detail::Operators<Ops>::add_runnable, expected, &actual, inputs, options);
}

/// Compares the optimised model with the graph as it is written, which gives the expected values. That runs on the CPU,
/// so this also compares a device with it.
template <class Ops = detail::DefaultOps>
Result<Comparison> compare_optimization(const Model& model, std::span<const NamedTensor> inputs,
                                        const CompareOptions& options = {}) {
    return detail::compare_with(detail::Operators<Ops>::add_runnable, model, nullptr, inputs, options);
}

}  // namespace onnxlite
