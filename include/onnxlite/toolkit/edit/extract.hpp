// The part of a graph between some of its values.
#pragma once

#include "onnxlite/toolkit/edit/shapes.hpp"

namespace onnxlite {
namespace detail {

ONNXLITE_ONCE Result<void> extract_with(AddOperators add_operators, edit::Document& document,
                                        const std::vector<std::string>& inputs, const std::vector<std::string>& outputs,
                                        const Limits& limits);

}  // namespace detail

namespace edit {

/// Keeps only what computes `outputs` from `inputs`, sorted. Other inputs of the model stay if they are needed, and
/// without `outputs` those of the model stay. A failure changes nothing.
template <class Ops = detail::DefaultOps>
Result<void> extract(Document& document, const std::vector<std::string>& inputs,
                     const std::vector<std::string>& outputs, const Limits& limits = {}) {
    return detail::extract_with(detail::Operators<Ops>::add_definitions, document, inputs, outputs, limits);
}

}  // namespace edit
}  // namespace onnxlite
