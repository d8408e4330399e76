// Recognises state that a model takes as an input and returns as an output, so that the stream can keep it instead.
#pragma once

#include "onnxlite/passes/stream/flow.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class HandWrittenState {
public:
    ONNXLITE_COLD constexpr explicit HandWrittenState(const Graph& graph)
        : graph_(graph), values_(static_cast<size_t>(graph.values.size())) {
        const Vector<NodeId>& nodes = graph.blocks[Graph::main].nodes;
        for (size_t i = nodes.size(); i-- > 0;) {
            const Node& node = graph.nodes[nodes[i]];
            if (!node.is("Shape") && !only_returns(node)) {
                mark_read(node.inputs);
                mark_read(node.captures);
            }
            if (node.is("Concat") && node.input_count() == 2 && input_behind(node.input(0)) != none) {
                values_[node.output()].history = &node;
                values_[node.input(1)].history = &node;
            }
        }
    }

    /// The node only moves elements on their way to the graph's outputs.
    constexpr bool only_returns(const Node& node) const {
        bool is_read = !moves(node) && !node.is("Concat");
        for (const ValueId id : node.outputs) {
            is_read = is_read || (id != none && values_[id].is_read);
        }
        return !is_read;
    }

    /// The graph's input of which a value is a part, or `none`.
    ONNXLITE_COLD constexpr ValueId input_behind(ValueId id) const {
        while (id != none && graph_.values[id].producer != none && moves(graph_.nodes[graph_.values[id].producer])) {
            id = graph_.nodes[graph_.values[id].producer].input(0);
        }
        return id != none && graph_.values[id].producer == none && !graph_.values[id].is_constant ? id : none;
    }

    /// The Concat that puts an input in front of this value, or that has done so to give it. Null if there is none.
    constexpr const Node* history_of(ValueId id) const { return values_[id].history; }

    constexpr void note_returned(const Node& concat) { values_[concat.output()].is_returned = true; }
    constexpr bool is_returned(const Node& concat) const { return values_[concat.output()].is_returned; }

    /// The stream starts this value as zeros, and does not read the input that it comes from.
    constexpr void take_over(ValueId id) { values_[input_behind(id)].is_state = true; }
    constexpr bool is_state(ValueId input) const { return input != none && values_[input].is_state; }

private:
    struct Facts {
        const Node* history = nullptr;
        bool is_read = false;
        bool is_returned = false;
        bool is_state = false;
    };

    static constexpr bool moves(const Node& node) {
        return node.kind != 0 && (node.op->schema->selects || node.is("Split"));
    }

    constexpr void mark_read(const Vector<ValueId>& ids) {
        for (const ValueId id : ids) {
            if (id != none) {
                values_[id].is_read = true;
            }
        }
    }

    const Graph& graph_;
    Vector<Facts> values_;
};

}  // namespace onnxlite::detail
