// The types and shapes of a document's values.
#pragma once

#include "onnxlite/core/limits.hpp"
#include "onnxlite/exec/operators.hpp"
#include "onnxlite/toolkit/edit/document.hpp"

namespace onnxlite {
namespace edit {

struct InferenceReport {
    int64_t value_count = 0;   ///< The outputs of nodes, in subgraphs too.
    int64_t typed_count = 0;   ///< Those whose type is known,
    int64_t ranked_count = 0;  ///< and their rank,
    int64_t fixed_count = 0;   ///< and every size.

    /// The first twenty things that inference could not get past: each unknown operator, and each node of the main
    /// graph that does not fit its operator or, with `ErrorCode::ShapeMismatch`, its inputs.
    std::vector<Error> faults = {};
};

}  // namespace edit

namespace detail {

ONNXLITE_ONCE Result<edit::InferenceReport> infer_shapes_with(AddOperators add_operators, edit::Document& document,
                                                              const Limits& limits);

}  // namespace detail

namespace edit {

/// Declares the type and shape of every value in `value_info` and the outputs, in subgraphs too; an `Index` looks them
/// up. A free dimension keeps its name, or gets one such as "unk__3" that all values of that size share. What the
/// model declares is used, unless some of it proves wrong. Needs no weights. `Ops` adds the user's operators.
template <class Ops = detail::DefaultOps>
Result<InferenceReport> infer_shapes(Document& document, const Limits& limits = {}) {
    return detail::infer_shapes_with(detail::Operators<Ops>::add_definitions, document, limits);
}

}  // namespace edit
}  // namespace onnxlite
