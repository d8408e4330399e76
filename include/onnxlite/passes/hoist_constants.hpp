// Moves the nodes that depend on constants alone into the prologue, which runs once.
#pragma once

#include "onnxlite/graph/prune.hpp"

namespace onnxlite::detail {

class ConstantHoister {
public:
    constexpr explicit ConstantHoister(Graph& graph) : graph_(graph), prologue_(graph.blocks[Graph::prologue]) {}

    constexpr void hoist() {
        hoist(Graph::main);
        // Precomputed values are no longer captured, and the prologue's reads no longer count as uses.
        prune(graph_);
    }

private:
    constexpr bool is_constant(const Node& node) const {
        for (const ValueId output : node.outputs) {
            if (output != none) {
                return graph_.values[output].is_constant;
            }
        }
        return false;
    }

    constexpr void hoist(BlockId id) {
        Block& block = graph_.blocks[id];
        size_t kept = 0;
        for (const NodeId index : block.nodes) {
            Node& node = graph_.nodes[index];
            if (is_constant(node)) {
                node.block = Graph::prologue;
                prologue_.nodes.push_back(index);
                continue;
            }
            block.nodes[kept++] = index;
            export_results(node.inputs);
            for (const BlockId subgraph : node.subgraphs) {
                hoist(subgraph);
            }
        }
        block.nodes.resize(kept);
        export_results(block.outputs);
    }

    constexpr void export_results(const Vector<ValueId>& ids) {
        for (const ValueId id : ids) {
            if (id != none && graph_.values[id].is_constant && !graph_.is_ready(id)) {
                graph_.values[id].is_precomputed = true;
                prologue_.outputs.push_back(id);
            }
        }
    }

    Graph& graph_;
    Block& prologue_;
};

}  // namespace onnxlite::detail
