// For operators whose `run` needs every output, even those that the file leaves out.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// An `expand` that replaces the node by one that has `count` outputs, unless it has them already.
ONNXLITE_COLD constexpr bool complete_outputs(Rewriter& rewriter, int count) {
    bool has_gap = false;
    for (int i = 0; i < count; ++i) {
        has_gap = has_gap || !rewriter.has_output(i);
    }
    if (!has_gap) {
        return false;
    }
    Node model = rewriter.node();
    model.outputs = Vector<ValueId>(static_cast<size_t>(count), 0);
    const Vector<ValueId> results = rewriter.add_like(model, model.inputs, model.attributes);
    for (int i = 0; i < count; ++i) {
        rewriter.replace(rewriter.out(i), results[i]);
    }
    return true;
}

}  // namespace onnxlite::detail
