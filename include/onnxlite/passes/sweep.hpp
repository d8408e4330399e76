// Runs the lowering, and lists of rewrite rules, over a whole graph.
#pragma once

#include "onnxlite/graph/prune.hpp"
#include "onnxlite/passes/widen.hpp"
#include "onnxlite/platform/prefetch.hpp"

namespace onnxlite::detail {

class Sweeper {
public:
    constexpr Sweeper(Graph& graph, const OpRegistry& registry, const PassOptions& options, Error& error)
        : graph_(graph), lowering_(graph, registry, options, error, expand_or_widen) {}

    constexpr Graph& graph() { return graph_; }
    constexpr Lowering& lowering() { return lowering_; }

    /// Infers, folds, expands and widens every node of a pruned graph.
    ONNXLITE_COLD constexpr bool lower() {
        lowering_.lower_block(Graph::main);
        lowering_.collect_garbage();
        return finish();
    }

    /// Offers each node, in order, to the rules until one takes it. The nodes that a rule adds are offered next,
    /// so a rule must not produce what it matches. Nodes that read only constants are not offered.
    ONNXLITE_COLD constexpr bool apply(const Vector<Rule>& rules) {
        has_changed_ = false;
        apply(Graph::main, rules);
        return has_changed_ ? finish() : !lowering_.has_failed();
    }

private:
    ONNXLITE_COLD static constexpr bool expand_or_widen(Lowering& lowering, const Node& node) {
        Rewriter rewriter(lowering, node);
        if (node.op->expand != nullptr && node.op->expand(rewriter)) {
            return true;
        }
        return !lowering.has_failed() && widen(rewriter, bound_type(node, *lowering.cursor(node).infos, 0));
    }

    ONNXLITE_COLD constexpr bool finish() {
        if (!lowering_.has_failed()) {
            prune(graph_);
        }
        return !lowering_.has_failed();
    }

    constexpr bool offer(Node& node, const Vector<Rule>& rules) {
        for (ValueId& input : node.inputs) {
            input = graph_.resolve(input);
        }
        if (node.kind == 0 || (node.output() != none && graph_.values[node.output()].is_constant)) {
            return false;
        }
        Rewriter rewriter(lowering_, node);
        for (const Rule rule : rules) {
            if (rule(rewriter)) {
                return true;
            }
        }
        return false;
    }

    /// How many of the nodes that stem from one node are offered in turn. Rules are optional, so should two ever
    /// undo each other, the graph merely ends up less than optimal.
    static constexpr int allowance_for(const Node& node) { return 16 * (8 + node.input_count() + node.output_count()); }

    ONNXLITE_COLD constexpr void apply(BlockId id, const Vector<Rule>& rules) {
        Vector<NodeId> pending;
        push_reversed(pending, graph_.blocks[id].nodes);
        Vector<NodeId> order;
        order.reserve(pending.size());
        const NodeId first_added = graph_.nodes.size();
        int allowance = 0;
        while (!pending.empty() && !lowering_.has_failed()) {
            const NodeId next = pending.back();
            pending.pop_back();
            if (ONNXLITE_HAS_OS && !std::is_constant_evaluated()) {
                prefetch_nodes(pending);
            }
            Node& node = graph_.nodes[next];
            allowance = next < first_added ? allowance_for(node) : allowance - 1;
            if (node.is_dead) {
                continue;
            }
            const bool is_replaced = allowance > 0 && offer(node, rules);
            const Vector<NodeId> added = lowering_.take_kept();
            lowering_.collect_garbage(added);
            if (is_replaced) {
                has_changed_ = true;
                push_reversed(pending, added);
            }
            if (!node.is_dead) {
                order.push_back(next);
                apply_inside(node, rules);
            }
        }
        graph_.blocks[id].nodes = std::move(order);
    }

    /// A large graph outgrows the cache, and then each sweep waits for memory three times at every node: for the node,
    /// for its operands and for its value.
    void prefetch_nodes(const Vector<NodeId>& pending) const {
        constexpr size_t lead = 4;
        if (pending.size() < 3 * lead) {
            return;
        }
        const Node& last = graph_.nodes[pending[pending.size() - 3 * lead]];
        prefetch(&last.inputs);
        prefetch(&last.outputs);
        prefetch(&last.is_dead);
        const Node& middle = graph_.nodes[pending[pending.size() - 2 * lead]];
        prefetch(middle.inputs.data());
        prefetch(middle.outputs.data());
        if (const ValueId output = graph_.nodes[pending[pending.size() - lead]].output(); output != none) {
            prefetch(&graph_.values[output].info);
            prefetch(&graph_.values[output].replaced_by);
        }
    }

    /// The subgraphs of a faulty node may not have been lowered, and rules rely on that.
    constexpr void apply_inside(const Node& node, const Vector<Rule>& rules) {
        if (node.is_faulty) {
            return;
        }
        for (const BlockId subgraph : node.subgraphs) {
            apply(subgraph, rules);
        }
    }

    ONNXLITE_COLD static constexpr void push_reversed(Vector<NodeId>& stack, const Vector<NodeId>& nodes) {
        stack.reserve(nodes.size());
        for (size_t i = nodes.size(); i-- > 0;) {
            stack.push_back(nodes[i]);
        }
    }

    Graph& graph_;
    Lowering lowering_;
    bool has_changed_ = false;
};

}  // namespace onnxlite::detail
