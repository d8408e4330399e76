// Takes initializers out of the inputs. Up to IR version 3 such an input is a constant; after it, it is a default that
// a run may override.
#pragma once

#include "onnxlite/toolkit/edit/scopes.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY void unlist_initializers(edit::Graph& main) {
    for (edit::Graph* graph : graphs_within(main)) {
        const NameMap stored = names_of(graph->initializers);
        keep_if(graph->inputs, [&](const edit::ValueInfo& input) { return !contains(stored, input.name); });
    }
}

}  // namespace onnxlite::detail
