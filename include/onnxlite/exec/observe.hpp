// Options::observer, as one more node after each result. Passes and planner then need to know nothing of it.
#pragma once

#include "onnxlite/exec/options.hpp"
#include "onnxlite/graph/sort.hpp"

namespace onnxlite::detail {

inline constexpr std::string_view observer_domain = "onnxlite.observer";
inline constexpr std::string_view observer_op_type = "Observe";

inline CustomOperator observer_operator(const std::function<void(const NodeResult&)>& observer) {
    const auto infer = [](InferContext& context) {
        context.output().set_rank(0);
        return true;
    };
    const auto run = [&observer](const RunContext& context, const Attributes& attributes) {
        observer({attributes.text("node"), attributes.text("op_type"), attributes.text("name"), context.input_view()});
        return true;
    };
    // A node without an output would take no step, and `random` keeps one that watches a constant out of the prologue.
    return {{.domain = observer_domain,
             .name = observer_op_type,
             .inputs = "value:any",
             .outputs = "unread:bool",
             .any_rank = true,
             .random = true},
            infer,
            run};
}

ONNXLITE_COLD inline NodeId add_observer_node(Graph& graph, const Node& source, ValueId value) {
    const NodeId id = graph.nodes.add();
    Node& node = graph.nodes[id];
    node.name = source.name;
    node.source = source.source;
    node.block = source.block;
    node.domain = observer_domain;
    node.op_type = observer_op_type;
    node.is_kept = true;
    node.attributes = {{"node", source.name}, {"op_type", source.op_type}, {"name", graph.values[value].name}};
    node.inputs = {value};
    node.outputs = {graph.add_value()};
    graph.values[node.output()].producer = id;
    return id;
}

/// Nodes that no output needs are dropped first, so that observing runs nothing more.
ONNXLITE_COLD inline bool add_observer_nodes(Graph& graph, Error& error) {
    if (!sort(graph, error)) {
        return false;
    }
    prune(graph);
    for (BlockId block = 0; block < graph.blocks.size(); ++block) {
        Vector<NodeId> order;
        for (const NodeId id : graph.blocks[block].nodes) {
            order.push_back(id);
            for (const ValueId output : graph.nodes[id].outputs) {
                if (output != none) {
                    order.push_back(add_observer_node(graph, graph.nodes[id], output));
                }
            }
        }
        graph.blocks[block].nodes = std::move(order);
    }
    return true;
}

}  // namespace onnxlite::detail
