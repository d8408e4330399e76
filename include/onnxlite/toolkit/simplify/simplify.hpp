// Simplifies a document. Unlike the executor's passes, this writes standard ONNX, in the opset that the model has.
#pragma once

#include <functional>

#include "onnxlite/exec/executor.hpp"
#include "onnxlite/toolkit/edit/document.hpp"

namespace onnxlite {
namespace edit {

struct OptimizeOptions {
    /// How much folding may add to the weights in all; one node may add a quarter of it.
    int64_t max_growth_bytes = 1 << 20;
    Limits limits = {};

    /// Is told how many of the nodes have been visited. It starts again for each round over the graph.
    std::function<void(double done, double total)> progress = {};
};

}  // namespace edit

namespace detail {

ONNXLITE_ONCE Result<void> optimize_document(AddOperators add_operators, AddOperators add_runnable,
                                             edit::Document& document, const edit::OptimizeOptions& options);

}  // namespace detail

namespace edit {

/// Computes ahead what does not depend on the inputs, removes what has no effect, and joins nodes that one can do the
/// work of. The inputs and outputs keep their names, but initializers are no longer inputs. ONNX Runtime's operators
/// become standard ones where the opset can express them. Unknown operators and local functions stay as they are.
/// Folding runs the kernels of `Ops`. A failure changes nothing.
template <class Ops = detail::DefaultOps>
Result<void> optimize(Document& document, const OptimizeOptions& options = {}) {
    return detail::optimize_document(detail::Operators<Ops>::add_definitions, detail::Operators<Ops>::add_runnable,
                                     document, options);
}

}  // namespace edit
}  // namespace onnxlite
