// Takes initializers out of the inputs. Up to IR version 3 such an input is a constant; after it, it is a default that
// a run may override.
#pragma once

#include "onnxlite/toolkit/edit/document.hpp"
#include "onnxlite/toolkit/edit/scopes.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY void unlist_initializers(edit::Graph& main) {
    for (edit::Graph* graph : graphs_within(main)) {
        const NameMap stored = names_of(graph->initializers);
        keep_if(graph->inputs, [&](const edit::ValueInfo& input) { return !contains(stored, input.name); });
    }
}

ONNXLITE_LAZY void take_initializers_out_of_inputs(edit::Document& document) {
    unlist_initializers(document.graph);
    // Version 3 has no other kind of initializer, and earlier ones imply their opset.
    if (document.ir_version < 3 && document.opsets.empty()) {
        document.set_opset({}, 1);
    }
    document.ir_version = std::max<int64_t>(document.ir_version, 4);
}

}  // namespace onnxlite::detail
