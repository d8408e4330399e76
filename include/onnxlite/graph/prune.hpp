// Drops the nodes that no output needs, and finds what each subgraph reads from outside.
#pragma once

#include "onnxlite/graph/graph.hpp"

namespace onnxlite::detail {

/// Redirects readers of replaced values, removes unused nodes, and recomputes `captures` and `uses`.
class Pruner {
public:
    constexpr explicit Pruner(Graph& graph)
        : graph_(graph),
          seen_(graph.has_subgraphs() ? static_cast<size_t>(graph.values.size()) : 0, 0),
          places_(seen_) {}

    /// The blocks must be sorted.
    ONNXLITE_COLD constexpr void prune() {
        for (ValueId id = 0; id < graph_.values.size(); ++id) {
            graph_.values[id].uses = 0;
        }
        prune_block(Graph::main);
    }

    /// For a block whose subgraphs already have theirs.
    ONNXLITE_COLD constexpr void find_captures(BlockId id) {
        Block& block = graph_.blocks[id];
        for (const NodeId node : block.nodes) {
            gather_captures(graph_.nodes[node]);
        }
        ++round_;
        block.captures.clear();
        for (const ValueId input : block.inputs) {
            seen_[input] = round_;
        }
        for (const NodeId node : block.nodes) {
            capture(graph_.nodes[node].inputs, id, block.captures);
            capture(graph_.nodes[node].captures, id, block.captures);
        }
        capture(block.outputs, id, block.captures);
    }

    ONNXLITE_COLD constexpr void gather_captures(Node& node) {
        ++round_;
        node.captures.clear();
        for (const BlockId subgraph : node.subgraphs) {
            Block& block = graph_.blocks[subgraph];
            capture(block.captures, none, node.captures);
            block.capture_places.clear();
            for (const ValueId id : block.captures) {
                block.capture_places.push_back(places_[id]);
            }
        }
    }

private:
    ONNXLITE_COLD constexpr void prune_block(BlockId id) {
        Block& block = graph_.blocks[id];
        use(block.outputs);
        for (size_t i = block.nodes.size(); i-- > 0;) {
            Node& node = graph_.nodes[block.nodes[i]];
            node.is_dead = node.is_dead || !is_needed(node);
            if (!node.is_dead) {
                use(node.inputs);
                prune_subgraphs(node);
            }
        }
        size_t kept = 0;
        for (const NodeId node : block.nodes) {
            if (!graph_.nodes[node].is_dead) {
                block.nodes[kept++] = node;
            }
        }
        block.nodes.resize(kept);
        if (id != Graph::main) {
            find_captures(id);
        }
    }

    constexpr void prune_subgraphs(Node& node) {
        for (const BlockId subgraph : node.subgraphs) {
            prune_block(subgraph);
        }
        gather_captures(node);
    }

    constexpr bool is_needed(const Node& node) const {
        for (const ValueId output : node.outputs) {
            if (output != none && graph_.values[output].uses > 0) {
                return true;
            }
        }
        return node.is_kept;
    }

    constexpr void use(Vector<ValueId>& ids) {
        for (ValueId& id : ids) {
            id = graph_.resolve(id);
            if (id != none) {
                ++graph_.values[id].uses;
            }
        }
    }

    ONNXLITE_COLD constexpr void capture(const Vector<ValueId>& ids, BlockId inside, Vector<ValueId>& captures) {
        for (const ValueId listed : ids) {
            const ValueId id = graph_.resolve(listed);
            if (id == none || seen_[id] == round_ || graph_.is_ready(id)) {
                continue;
            }
            seen_[id] = round_;
            const NodeId producer = graph_.values[id].producer;
            if (producer == none || graph_.nodes[producer].block != inside) {
                places_[id] = static_cast<int>(captures.size());
                captures.push_back(id);
            }
        }
    }

    Graph& graph_;
    Vector<int> seen_;
    Vector<int> places_;
    int round_ = 0;
};

ONNXLITE_COLD constexpr void prune(Graph& graph) {
    Pruner(graph).prune();
}

}  // namespace onnxlite::detail
