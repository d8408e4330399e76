// What the passes find out about an Executor's state.
#pragma once

#include <algorithm>

#include "onnxlite/graph/prune.hpp"
#include "onnxlite/ops/control/subgraph_values.hpp"

namespace onnxlite::detail {

/// For a graph that is pruned and bound, and not yet lowered.
ONNXLITE_COLD constexpr void find_private_ties(Graph& graph) {
    Vector<int> measures(static_cast<size_t>(graph.values.size()), 0);
    for (NodeId id = 0; id < graph.nodes.size(); ++id) {
        if (!graph.nodes[id].is_dead && graph.nodes[id].is("Shape")) {
            ++measures[graph.nodes[id].input(0)];
        }
    }
    for (CacheTie& tie : graph.caches) {
        tie.is_private = tie.may_be_paged && graph.values[tie.input].uses == 1 + measures[tie.input] &&
                         graph.values[graph.blocks[Graph::main].outputs[tie.output]].uses == 1;
    }
}

constexpr bool captures(const Block& block, ValueId id) {
    return std::find(block.captures.begin(), block.captures.end(), id) != block.captures.end();
}

/// The nodes of `Options::observer`, which must change no result, do not count.
ONNXLITE_COLD constexpr bool is_only_output(const Graph& graph, ValueId id) {
    int uses = graph.values[id].uses;
    for (const NodeId node : graph.blocks[Graph::main].nodes) {
        uses -= graph.nodes[node].is_kept && graph.nodes[node].input(0) == id ? 1 : 0;
    }
    return uses == 1;
}

/// Optimum merges two decoders under an If. One computes the encoder's cache. The other only reads it, and since it has
/// no such output, gives a constant of [0, heads, 1, depth] for it. As state, that means to keep the cache.
ONNXLITE_COLD constexpr void carry_over(Graph& graph, CacheTie& tie) {
    const ValueId output = graph.blocks[Graph::main].outputs[tie.output];
    tie.is_carried = output == tie.input;
    const NodeId producer = graph.values[output].producer;
    if (producer == none || !graph.nodes[producer].is("If")) {
        return;
    }
    const Node& node = graph.nodes[producer];
    const auto slot = std::find(node.outputs.begin(), node.outputs.end(), output) - node.outputs.begin();
    const TensorInfo& past = graph.values[tie.input].info;
    for (int side = 0; side < 2; ++side) {
        Block& branch = graph.blocks[node.subgraphs[side]];
        const Block& other = graph.blocks[node.subgraphs[1 - side]];
        const Value& given = graph.values[branch.outputs[slot]];
        if (given.is_constant && given.info.rank() == 4 && given.info.dims[0] == 0 && given.info.dims[2] == 1 &&
            given.info.type == past.type && is_only_output(graph, output) && captures(branch, tie.input) &&
            !captures(other, tie.input)) {
            branch.outputs[slot] = tie.input;
            keep_common_facts(graph.values[output].info, past);
            graph.name_unknown_dims(graph.values[output].info);
        }
        // State that the other branch reads may grow there, and must then be cut back like any cache.
        const bool may_grow = captures(other, tie.input) && other.outputs[slot] != tie.input;
        tie.is_carried = tie.is_carried || (branch.outputs[slot] == tie.input && !may_grow);
    }
}

/// For a graph that is lowered.
ONNXLITE_COLD constexpr void find_carried_ties(Graph& graph) {
    for (CacheTie& tie : graph.caches) {
        if (tie.input != none) {
            carry_over(graph, tie);
        }
    }
    prune(graph);
}

}  // namespace onnxlite::detail
