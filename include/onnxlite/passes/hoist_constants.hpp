// Moves the nodes that depend on constants alone into the prologue, which runs once. Those that would take more memory
// than the limit on folding allows stay where they are, and run every time.
#pragma once

#include <algorithm>

#include "onnxlite/core/limits.hpp"
#include "onnxlite/graph/prune.hpp"
#include "onnxlite/ops/api/definition.hpp"

namespace onnxlite::detail {

class ConstantHoister {
public:
    constexpr explicit ConstantHoister(Graph& graph, const Limits& limits = {})
        : graph_(graph),
          prologue_(graph.blocks[Graph::prologue]),
          largest_(limits.max_buffer_bytes),
          allowance_(std::min(limits.max_folded_bytes, most_bytes)),
          is_credited_(static_cast<size_t>(graph.constants.size()), 0) {
        last_packing_.resize(static_cast<size_t>(graph.values.size()), none);
    }

    constexpr void hoist() {
        hoist(Graph::main);
        // Precomputed values are no longer captured, and the prologue's reads no longer count as uses.
        prune(graph_);
    }

private:
    static constexpr int64_t most_bytes = int64_t{1} << 58;  // Sums stay below it, and so never overflow.

    /// What an element of a stored weight earns: it may be widened to float, scaled, transposed and packed.
    static constexpr int64_t credit_per_element = 32;

    constexpr bool is_constant(const Node& node) const {
        for (const ValueId output : node.outputs) {
            if (output != none) {
                return graph_.values[output].is_constant;
            }
        }
        return false;
    }

    constexpr void credit(ValueId id) {
        const int constant = graph_.values[id].constant;
        if (constant != none && std::exchange(is_credited_[constant], 1) == 0) {
            const Constant& stored = graph_.constants[constant];
            const bool is_sparse = stored.origin == Constant::Origin::Sparse;
            const int64_t count =
                is_sparse ? static_cast<int64_t>(stored.words.size()) : graph_.values[id].info.count().value();
            allowance_ = std::min(allowance_ + count * credit_per_element, most_bytes);
        }
    }

    /// For a node that was constant when it was lowered: its inputs still are, and its outputs fit the allowance.
    constexpr bool may_fold(const Node& node, int64_t& bytes) {
        for (const ValueId input : node.inputs) {
            if (input != none && !graph_.values[input].is_constant) {
                return false;
            }
            if (input != none) {
                credit(input);
            }
        }
        for (const ValueId output : node.outputs) {
            if (output == none) {
                continue;
            }
            const TensorInfo& info = graph_.values[output].info;
            // No shape tells how long strings are, and each StringConcat can double them.
            if (info.type == DataType::String && !same_text(node.domain, own_domain)) {
                return false;
            }
            bytes = std::min(bytes + info.count().value() * static_cast<int64_t>(element_size(info.type)), most_bytes);
        }
        // What no run could hold is moved too, so that planning the prologue refuses it at load.
        return bytes <= allowance_ || (bytes > largest_ && node.output_count() == 1 && node.block == Graph::main);
    }

    constexpr bool move_to_prologue(NodeId index) {
        Node& node = graph_.nodes[index];
        int64_t bytes = 0;
        if (!may_fold(node, bytes)) {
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
            allowance_ -= std::min(bytes, allowance_);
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
    constexpr bool repeats_packing(NodeId index) {
        const Node& node = graph_.nodes[index];
        if (node.output_count() != 1 || node.input(0) == none || node.op->schema->unaligned == 0 ||
            !same_text(node.domain, own_domain)) {
            return false;
        }
        if (last_packing_[node.input(0)] != none) {
            const Node& last = graph_.nodes[last_packing_[node.input(0)]];
            if (last.op == node.op &&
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

    constexpr void hoist(BlockId id) {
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
    int64_t largest_;
    int64_t allowance_;
    Vector<int> is_credited_;      // For each constant.
    Vector<NodeId> last_packing_;  // For each value.
};

}  // namespace onnxlite::detail
