// Moves the nodes that depend on constants alone into the prologue, which runs once. Those beyond the limit on folding
// stay where they are, and run every time.
#pragma once

#include <algorithm>

#include "onnxlite/graph/prune.hpp"
#include "onnxlite/passes/folding_budget.hpp"

namespace onnxlite::detail {

class ConstantHoister {
public:
    ONNXLITE_COLD constexpr explicit ConstantHoister(Graph& graph, const Limits& limits = {})
        : graph_(graph), prologue_(graph.blocks[Graph::prologue]), budget_(graph, limits) {
        last_packing_.resize(static_cast<size_t>(graph.values.size()), none);
    }

    ONNXLITE_COLD constexpr void hoist() {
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

    /// A node that was constant when it was lowered no longer is if one before it had to stay.
    constexpr bool reads_constants(const Node& node) const {
        for (const ValueId input : node.inputs) {
            if (input != none && !graph_.values[input].is_constant) {
                return false;
            }
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool move_to_prologue(NodeId index) {
        Node& node = graph_.nodes[index];
        if (!reads_constants(node) || !budget_.admits(node)) {
            for (const ValueId output : node.outputs) {
                if (output != none) {
                    graph_.values[output].is_constant = false;
                }
            }
            return false;
        }
        node.block = Graph::prologue;
        node.is_dead = repeats_packing(index);
        if (!node.is_dead) {
            budget_.spend();
            prologue_.nodes.push_back(index);
        }
        return true;
    }

    static constexpr bool are_same(const Attribute& a, const Attribute& b) {
        return same_text(a.name, b.name) && a.i == b.i && a.f == b.f && same_text(a.s, b.s) && a.tensor == b.tensor &&
               std::equal(a.ints.begin(), a.ints.end(), b.ints.begin(), b.ints.end()) && a.floats.empty() &&
               b.floats.empty();
    }

    /// Weights that several layers share are packed once. Packing operators are those of our own that read in place.
    ONNXLITE_COLD constexpr bool repeats_packing(NodeId index) {
        const Node& node = graph_.nodes[index];
        if (node.output_count() != 1 || node.input(0) == none || node.op->schema->unaligned == 0 ||
            !same_text(node.domain, own_domain)) {
            return false;
        }
        if (last_packing_[node.input(0)] != none) {
            const Node& last = graph_.nodes[last_packing_[node.input(0)]];
            if (last.op == node.op && are_equal(last.spec, node.spec) &&
                std::equal(last.inputs.begin(), last.inputs.end(), node.inputs.begin(), node.inputs.end()) &&
                std::equal(last.attributes.begin(), last.attributes.end(), node.attributes.begin(),
                           node.attributes.end(), are_same)) {
                graph_.values[node.output()].replaced_by = last.output();
                return true;
            }
        }
        last_packing_[node.input(0)] = index;
        return false;
    }

    ONNXLITE_COLD constexpr void hoist(BlockId id) {
        Block& block = graph_.blocks[id];
        size_t kept = 0;
        for (const NodeId index : block.nodes) {
            Node& node = graph_.nodes[index];
            for (ValueId& input : node.inputs) {
                input = graph_.resolve(input);
            }
            if (is_constant(node) && move_to_prologue(index)) {
                continue;
            }
            block.nodes[kept++] = index;
            export_results(node.inputs);
            for (const BlockId subgraph : node.subgraphs) {
                hoist(subgraph);
            }
        }
        block.nodes.resize(kept);
        for (ValueId& output : block.outputs) {
            output = graph_.resolve(output);
        }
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
    FoldingBudget budget_;
    Vector<NodeId> last_packing_;  // For each value.
};

}  // namespace onnxlite::detail
