// Makes a subgraph copy an input that it returns, since a loop overwrites its inputs with its outputs.
#pragma once

#include "onnxlite/ops/api/definition.hpp"

namespace onnxlite::detail {

ONNXLITE_COLD constexpr ValueId add_copy(Graph& graph, BlockId block, ValueId source, const RegisteredOp& identity) {
    const NodeId id = graph.nodes.add();
    const ValueId copy = graph.add_value(graph.values[source].name);
    graph.values[copy].info = graph.values[source].info;
    graph.values[copy].producer = id;
    Node& node = graph.nodes[id];
    bind_operator(node, identity);
    node.op_type = identity.definition->schema->name;
    node.source.op_type = node.op_type;
    node.block = block;
    node.inputs = {source};
    node.outputs = {copy};
    graph.blocks[block].nodes.push_back(id);
    return copy;
}

/// Runs after the rewrites, which would remove the copies.
ONNXLITE_COLD constexpr void separate_outputs(Graph& graph, const OpRegistry& registry) {
    constexpr OpName name = "Identity";
    Vector<BlockId> owners(graph.has_subgraphs() ? static_cast<size_t>(graph.values.size()) : 0, none);
    for (BlockId id = Graph::prologue + 1; id < graph.blocks.size(); ++id) {
        for (const ValueId input : graph.blocks[id].inputs) {
            owners[input] = id;
        }
        for (ValueId& output : graph.blocks[id].outputs) {
            if (output < static_cast<int>(owners.size()) && owners[output] == id) {
                output = add_copy(graph, id, output, *registry.find(name.op_type, name.kind));
            }
        }
    }
}

}  // namespace onnxlite::detail
