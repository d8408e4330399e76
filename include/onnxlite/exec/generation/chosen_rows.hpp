// Makes a language model compute its logits only for chosen tokens.
#pragma once

#include "onnxlite/passes/sweep.hpp"

namespace onnxlite::detail {

/// The input that this adds. It holds -1 for the logits of the last token, or nothing for none.
inline constexpr std::string_view chosen_rows_input = "onnxlite.logit_rows";

/// After its last attention a model treats each token by itself. Those nodes are the *tail*, and what they read from
/// the others passes through a Gather on the axis of the tokens, which is the last but one.
ONNXLITE_LAZY
class RowChooser {
public:
    explicit RowChooser(Lowering& lowering) : lowering_(lowering), graph_(lowering.graph()) {}

    /// The logits are the first output of a lowered graph. They also become float.
    ONNXLITE_COLD bool choose() {
        rows_ = graph_.add_value(chosen_rows_input);
        TensorInfo& rows = graph_.values[rows_].info;
        rows.type = DataType::Int64;
        rows.set_rank(1);
        graph_.name_unknown_dims(rows);
        graph_.blocks[Graph::main].inputs.push_back(rows_);

        choose_in(Graph::main, 0);
        ValueId& logits = graph_.blocks[Graph::main].outputs[0];
        if (const NodeId last = graph_.values[logits].producer; last != none && !lowering_.has_failed()) {
            logits = Rewriter(lowering_, graph_.nodes[last]).cast(logits, DataType::Float);
            take_added(graph_.blocks[Graph::main].nodes);
        }
        prune(graph_);
        return !lowering_.has_failed();
    }

private:
    const TensorInfo& info(ValueId id) const { return graph_.values[id].info; }

    ONNXLITE_COLD void choose_in(BlockId id, int output) {
        Block& block = graph_.blocks[id];
        const ValueId logits = block.outputs[output];
        Node* last = producer(logits, id);
        if (last == nullptr || !info(logits).ranked || info(logits).rank() < 2) {
            return;
        }
        if (last->is("If") && graph_.values[logits].uses == 1) {
            const auto index = std::find(last->outputs.begin(), last->outputs.end(), logits) - last->outputs.begin();
            for (const BlockId branch : last->subgraphs) {
                choose_in(branch, static_cast<int>(index));
            }
            infer_again(*last);
            return;
        }
        const Vector<NodeId> tail = find_tail(logits, id);
        if (tail.empty()) {
            block.outputs[output] = gathered(*last, logits);
            take_added(block.nodes);
        } else {
            move_behind_gathers(tail, block);
        }
    }

    Node* producer(ValueId id, BlockId block) {
        const NodeId node = graph_.values[id].producer;
        return node != none && graph_.nodes[node].block == block ? &graph_.nodes[node] : nullptr;
    }

    /// Readers come first. A node joins once all the readers of its result have.
    ONNXLITE_COLD Vector<NodeId> find_tail(ValueId logits, BlockId block) {
        Vector<int> readers(static_cast<size_t>(graph_.values.size()));
        Vector<NodeId> tail;
        const auto read = [&](ValueId id) {
            const Node* node = producer(id, block);
            if (++readers[id] == graph_.values[id].uses && node != nullptr && is_row_wise(*node, id)) {
                tail.push_back(graph_.values[id].producer);
            }
        };
        read(logits);
        for (size_t next = 0; next < tail.size(); ++next) {
            for (const ValueId input : graph_.nodes[tail[next]].inputs) {
                if (has_rows(input)) {
                    read(input);
                }
            }
        }
        return tail;
    }

    bool has_rows(ValueId id) const { return id != none && !graph_.values[id].is_constant && info(id).rank() >= 2; }

    /// Each row of `result`, the node's only one, follows from the same row of its inputs.
    ONNXLITE_COLD bool is_row_wise(const Node& node, ValueId result) {
        const auto is_other = [&](ValueId id) { return id != none && id != result; };
        if (node.kind == 0 || std::any_of(node.outputs.begin(), node.outputs.end(), is_other)) {
            return false;
        }
        const auto all_inputs = [&](int first, const auto& fit) {
            return std::all_of(node.inputs.begin() + first, node.inputs.end(),
                               [&](ValueId id) { return id == none || (info(id).ranked && fit(id)); });
        };
        const auto is_same_for_all = [&](ValueId id) {
            return info(id).rank() < 2 || info(id).dims[info(id).rank() - 2] == 1;
        };
        if (node.op->schema->elementwise) {
            return all_inputs(0, [&](ValueId id) { return has_rows(id) || is_same_for_all(id); });
        }
        if (!has_rows(node.input(0)) || !all_inputs(1, [&](ValueId id) { return graph_.values[id].is_constant; })) {
            return false;
        }
        const auto is_last = [&](Dim axis) { return axis == -1 || axis == info(node.input(0)).rank() - 1; };
        if (node.is("RMSNormalization") || node.is("LayerNormalization")) {
            return is_last(node.attributes.integer("axis", -1)) && all_inputs(1, is_same_for_all);
        }
        if (node.is("ReduceMean")) {
            const IntList axes = NodeContext(lowering_.cursor(node)).int_list(1, "axes");
            return node.attributes.flag("keepdims", true) && axes.size() == 1 && is_last(axes[0]);
        }
        return (node.is("MatMul") && info(node.input(1)).rank() == 2) || node.is("com.microsoft.MatMulNBits");
    }

    ONNXLITE_COLD void move_behind_gathers(const Vector<NodeId>& tail, Block& block) {
        // For each value: the one that holds only its chosen rows.
        Vector<ValueId> chosen(static_cast<size_t>(graph_.values.size()), none);
        Vector<NodeId> moved;
        Vector<bool> is_moved(static_cast<size_t>(graph_.nodes.size()));
        for (size_t i = tail.size(); i-- > 0 && !lowering_.has_failed();) {
            Node& node = graph_.nodes[tail[i]];
            for (ValueId& input : node.inputs) {
                if (has_rows(input)) {
                    chosen[input] = chosen[input] != none ? chosen[input] : gathered(node, input);
                    input = chosen[input];
                }
            }
            take_added(moved);
            infer_again(node);
            chosen[node.output()] = node.output();
            moved.push_back(tail[i]);
            is_moved[tail[i]] = true;
        }
        const NodeId* end =
            std::remove_if(block.nodes.begin(), block.nodes.end(), [&](NodeId id) { return is_moved[id]; });
        block.nodes.resize(static_cast<size_t>(end - block.nodes.begin()));
        for (const NodeId id : moved) {
            block.nodes.push_back(id);
        }
    }

    ValueId gathered(const Node& origin, ValueId id) {
        return Rewriter(lowering_, origin).add("Gather", {id, rows_}, {{"axis", info(id).rank() - 2}});
    }

    void take_added(Vector<NodeId>& nodes) {
        for (const NodeId id : lowering_.take_kept()) {
            nodes.push_back(id);
        }
    }

    void infer_again(const Node& node) {
        const NodeCursor cursor = lowering_.cursor(node);
        *cursor.has_failed = *cursor.has_failed || !infer_node(node, *cursor.infos, *cursor.error);
    }

    Lowering& lowering_;
    Graph& graph_;
    ValueId rows_ = none;
};

}  // namespace onnxlite::detail
