// Infers every node of a graph by its operator's own `infer` and `expand`. Unlike a load, it goes on past a node that
// it cannot infer, and leaves each value where it is.
#pragma once

#include <algorithm>
#include <functional>

#include "onnxlite/ops/api/rewriter.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY bool has_typed_inputs(const Node& node, const InfoStore& infos) {
    const auto has_type = [&](ValueId id) { return id == none || infos.read(id).type != DataType::Undefined; };
    return std::all_of(node.inputs.begin(), node.inputs.end(), has_type);
}

ONNXLITE_LAZY
class LenientInference {
public:
    /// Called for each value that has just been inferred, and may add to its info. `is_inferred` is false for the
    /// output of a node without a rule.
    std::function<void(ValueId id, bool is_inferred)> on_value;
    std::function<void(const Node& node, const Error& error)> on_fault;

    /// Takes a free size in the shape of a Reshape to be that of the result. It is, unless it turns out to be 0.
    bool assumes_no_empty_tensors = false;
    /// Seeks the faults that a load would meet, rather than every shape that can be known: each node is folded and
    /// expanded, and one that reads a value without a type is passed over.
    bool acts_as_load = false;

    /// The graph is sorted and bound. A node that must not be inferred is `is_faulty`.
    LenientInference(Graph& graph, const OpRegistry& registry, const Limits& limits)
        : graph_(graph), registry_(registry), options_{.optimize = false, .limits = limits} {}

    void run() {
        // An operator that infers its subgraphs skips the dead nodes in them, and takes their outputs as they are.
        for (NodeId id = 0; id < graph_.nodes.size(); ++id) {
            Node& node = graph_.nodes[id];
            if (node.is_faulty) {
                node.is_dead = true;
                settle(node.outputs, false);
            }
        }
        infer_block(Graph::main);
    }

private:
    void infer_block(BlockId block) {
        Vector<NodeId> finished;
        for (const NodeId id : graph_.blocks[block].nodes) {
            Node& node = graph_.nodes[id];
            for (ValueId& input : node.inputs) {
                input = graph_.resolve(input);
            }
            node.is_faulty = node.is_faulty || (acts_as_load && !has_typed_inputs(node, infos_));
            const bool may_refuse = !node.is_faulty;
            const bool is_inferred = node.subgraphs.empty() ? infer_plain(id) : infer_around_subgraphs(node);
            const bool is_refused = !is_inferred && may_refuse;
            if (is_refused) {
                on_fault(node, error_);
            }
            // One that can never run stays alive, so that an If sees it and takes the shapes of its other branch.
            if (!is_refused || !(acts_as_load || error_.code() == ErrorCode::ShapeMismatch)) {
                finished.push_back(id);
            }
            node.is_faulty = !is_inferred;
            settle(node.outputs, is_inferred);
        }
        for (const NodeId id : finished) {
            graph_.nodes[id].is_dead = true;
        }
    }

    void settle(const Vector<ValueId>& ids, bool is_inferred) {
        for (const ValueId id : ids) {
            if (id != none) {
                on_value(id, is_inferred);
                infos_.seal(graph_.values[id].info);
            }
        }
    }

    static bool holds_no_zero(const TensorInfo& info) {
        return info.has_values && std::find(info.values.begin(), info.values.end(), Dim(0)) == info.values.end();
    }

    bool infer_plain(NodeId id) {
        Node& node = graph_.nodes[id];
        if (assumes_no_empty_tensors && node.is("Reshape") && holds_no_zero(infos_.read(node.input(1)))) {
            node.attributes.set({"allowzero", 1});
        }
        if (node.is_faulty || !infer_node(node, infos_, error_)) {
            return false;
        }
        if (acts_as_load) {
            return learn_from_expansion(id);
        }
        if (node.op->expand != nullptr && has_typed_inputs(node, infos_) && could_learn_more(node)) {
            learn_from_expansion(id);
        }
        return true;
    }

    /// The first inference gives the subgraphs their inputs, and the second takes their outputs.
    bool infer_around_subgraphs(const Node& node) {
        if (acts_as_load && node.is_faulty) {
            return false;
        }
        forget_subgraph_shapes(node);
        if (!node.is_faulty && !infer_node(node, infos_, error_) && !acts_as_load) {
            forget_subgraph_shapes(node);
        }
        Vector<TensorInfo> input_infos;
        for (const BlockId subgraph : node.subgraphs) {
            settle(graph_.blocks[subgraph].inputs, !node.is_faulty);
            infer_block(subgraph);
        }
        for_each_subgraph_input(node, [&](TensorInfo& info) { input_infos.push_back(info); });
        const bool is_inferred = !node.is_faulty && infer_node(node, infos_, error_);
        size_t next = 0;
        for_each_subgraph_input(node, [&](TensorInfo& info) { info = input_infos[next++]; });
        return is_inferred;
    }

    void for_each_subgraph_input(const Node& node, const std::function<void(TensorInfo&)>& visit) {
        for (const BlockId subgraph : node.subgraphs) {
            for (const ValueId input : graph_.blocks[subgraph].inputs) {
                visit(graph_.values[input].info);
            }
        }
    }

    void forget_subgraph_shapes(const Node& node) {
        for_each_subgraph_input(node, [](TensorInfo& info) {
            TensorInfo typed;
            typed.set_type_like(info);
            info = typed;
            if (is_container(info.type)) {
                info.set_rank(1);
            }
        });
    }

    /// An expansion may be costly, and tells nothing new of a tensor that has a shape and is too large for elements.
    bool could_learn_more(const Node& node) const {
        for (const ValueId output : node.outputs) {
            TensorInfo info = infos_.read(output);
            const bool lacks_elements = !info.has_values && info.carry_values();
            if (output != none && (info.type == DataType::Undefined || !info.ranked || lacks_elements)) {
                return true;
            }
        }
        return false;
    }

    static bool expand(Lowering& lowering, const Node& node) {
        Rewriter rewriter(lowering, node);
        return node.op->expand != nullptr && node.op->expand(rewriter);
    }

    /// Returns whether the expansion succeeded.
    bool learn_from_expansion(NodeId id) {
        const Node& node = graph_.nodes[id];
        Lowering lowering(graph_, registry_, options_, error_, expand);
        graph_.blocks[scratch_].nodes = {id};
        lowering.splice(scratch_, node.block);
        for (const ValueId output : node.outputs) {
            if (output == none) {
                continue;
            }
            Value& value = graph_.values[output];
            const Value& result = graph_.values[graph_.resolve(output)];
            value.replaced_by = none;
            if (!lowering.has_failed() && (acts_as_load || !value.info.ranked || result.info.has_values)) {
                value.info = result.info;
                value.constant = result.constant;
                value.is_constant = result.is_constant;
            }
        }
        return !lowering.has_failed();
    }

    Graph& graph_;
    const OpRegistry& registry_;
    PassOptions options_;
    InfoStore infos_ = InfoStore::inside(graph_);
    BlockId scratch_ = graph_.blocks.add();
    Error error_;
};

}  // namespace onnxlite::detail
