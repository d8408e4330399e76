// Orders nodes so that each follows what it reads. Linear, with no recursion per node.
#pragma once

#include "onnxlite/graph/faults.hpp"
#include "onnxlite/graph/prune.hpp"

namespace onnxlite::detail {

/// Keeps the file's order where it can. Nodes that read only constants move down to their first reader, which
/// shortens the life of their results.
class Sorter {
public:
    constexpr Sorter(Graph& graph, Faults faults)
        : graph_(graph),
          faults_(faults),
          pruner_(graph),
          states_(static_cast<size_t>(graph.nodes.size()), State::New) {}

    ONNXLITE_COLD constexpr bool sort(BlockId id) {
        Block& block = graph_.blocks[id];
        for (const NodeId node : block.nodes) {
            for (const BlockId subgraph : graph_.nodes[node].subgraphs) {
                if (!sort(subgraph)) {
                    return false;
                }
                pruner_.find_captures(subgraph);
            }
            pruner_.gather_captures(graph_.nodes[node]);
        }
        Vector<NodeId> order;
        order.reserve(block.nodes.size());
        for (const bool constants_too : {false, true}) {
            for (const NodeId node : block.nodes) {
                const bool is_due = states_[node] == State::New && (constants_too || !reads_only_constants(node));
                if (is_due && !visit(node, id, order)) {
                    return false;
                }
            }
        }
        block.nodes = std::move(order);
        return true;
    }

private:
    enum class State : uint8_t { New, Open, Done };

    struct Visit {
        NodeId node;
        size_t next_read;
    };

    constexpr bool reads_only_constants(NodeId id) const {
        for (const ValueId input : graph_.nodes[id].inputs) {
            if (input != none && !graph_.is_ready(input)) {
                return false;
            }
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool visit(NodeId root, BlockId block, Vector<NodeId>& order) {
        open(root);
        while (!stack_.empty()) {
            const NodeId id = stack_.back().node;
            const Node& node = graph_.nodes[id];
            const size_t read = stack_.back().next_read++;
            if (read == node.inputs.size() + node.captures.size()) {
                states_[id] = State::Done;
                order.push_back(id);
                stack_.pop_back();
                continue;
            }
            const bool is_input = read < node.inputs.size();
            const ValueId value =
                graph_.resolve(is_input ? node.inputs[read] : node.captures[read - node.inputs.size()]);
            const NodeId producer = value == none ? none : graph_.values[value].producer;
            if (producer == none || graph_.nodes[producer].block != block || states_[producer] == State::Done) {
                continue;
            }
            if (states_[producer] == State::New) {
                open(producer);
            } else if (!faults_.report({FaultKind::Cycle, id}, ErrorCode::InvalidModel,
                                       "the graph has a cycle: ", &node, " reads ", Quoted{graph_.values[value].name},
                                       ", which depends on that node")) {
                return false;
            }
        }
        return true;
    }

    constexpr void open(NodeId id) {
        states_[id] = State::Open;
        stack_.push_back({id, 0});
    }

    Graph& graph_;
    Faults faults_;
    Pruner pruner_;
    Vector<State> states_;
    Vector<Visit> stack_;
};

ONNXLITE_COLD constexpr bool sort(Graph& graph, Faults faults) {
    return Sorter(graph, faults).sort(Graph::main);
}

}  // namespace onnxlite::detail
