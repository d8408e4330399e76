// What the readers of each stored constant need of it.
#pragma once

#include "onnxlite/ops/api/definition.hpp"

namespace onnxlite::detail {

struct ConstantNeed {
    ValueId value = none;  ///< One value with these elements, or `none` if nothing reads them.
    bool alignment = false;
    bool after_prologue = false;
};

/// For each entry of `Graph::constants`.
ONNXLITE_COLD constexpr Vector<ConstantNeed> constant_needs(const Graph& graph) {
    Vector<ConstantNeed> needs(static_cast<size_t>(graph.constants.size()));
    const auto note = [&](ValueId id, bool alignment, BlockId block) {
        if (id != none && graph.values[id].constant != none) {
            ConstantNeed& need = needs[graph.values[id].constant];
            need = {id, need.alignment || alignment, need.after_prologue || block != Graph::prologue};
        }
    };
    const auto note_block = [&](BlockId block) {
        for (const NodeId id : graph.blocks[block].nodes) {
            const Node& node = graph.nodes[id];
            for (int i = 0; i < node.input_count(); ++i) {
                note(node.inputs[i], i >= 32 || ((node.op->schema->unaligned >> i) & 1) == 0, block);
            }
        }
        for (const ValueId output : graph.blocks[block].outputs) {
            note(output, true, block);
        }
    };
    note_block(Graph::prologue);
    graph.for_each_block(Graph::main, note_block);
    return needs;
}

}  // namespace onnxlite::detail
