// Takes a model to another version of the default opset.
#pragma once

#include "onnxlite/core/limits.hpp"
#include "onnxlite/exec/operators.hpp"
#include "onnxlite/toolkit/edit/document.hpp"

namespace onnxlite {
namespace edit {

/// A node that the wanted opset cannot express.
struct Obstacle {
    std::string node;  ///< Its name, which may be empty.
    std::string op_type;
    std::string output;  ///< Its first output, which identifies it.
    std::string reason;
};

}  // namespace edit

namespace detail {

ONNXLITE_ONCE Result<void> convert_opset_with(AddOperators add_operators, edit::Document& document, int opset,
                                              std::vector<edit::Obstacle>* obstacles, const Limits& limits);

}  // namespace detail

namespace edit {

/// Rewrites the nodes of the default domain for `opset`, from 1 to 29, so that the model computes the same. Sorts the
/// graph, drops what no output needs, and sets the IR version. A failure changes nothing. If nodes are in the way, the
/// code is `Unsupported`, the message names the first, and `obstacles` gets all.
template <class Ops = detail::DefaultOps>
Result<void> convert_opset(Document& document, int opset, std::vector<Obstacle>* obstacles = nullptr,
                           const Limits& limits = {}) {
    return detail::convert_opset_with(detail::Operators<Ops>::add_definitions, document, opset, obstacles, limits);
}

}  // namespace edit
}  // namespace onnxlite
