// Imports as much of a model as can be planned. What cannot, because its operator is unknown or its data is missing,
// gives way to graph inputs of the shapes that inference gave the outline.
#pragma once

#include "onnxlite/passes/pipeline.hpp"
#include "onnxlite/toolkit/inspect/outliner.hpp"
#include "onnxlite/toolkit/inspect/stored_weights.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class CountableGraph {
public:
    CountableGraph(const Outline& outline, const OpRegistry& registry, Error& error)
        : outline_(outline), registry_(registry), error_(error), weights_(outline.model) {}

    Graph graph;
    bool is_whole = true;
    int own_inputs = 0;  ///< The model's inputs come before those that stand in for something.
    Vector<ValueId> missing_weights;

    bool load(bool optimize) {
        if (!import_model(outline_.model, {}, graph, error_)) {
            return false;
        }
        is_lost_.resize(static_cast<size_t>(graph.values.size()), false);
        fix_inputs();
        replace_missing_weights();
        if (!sort(graph, error_)) {
            return false;
        }
        prune(graph);
        replace_unknown_nodes();
        return run_passes(graph, registry_, {.optimize = optimize}, weights_.reader(), error_);
    }

    /// The outline's node for an imported one. A call stands for the nodes of its function.
    int outlined_node(NodeId id) const {
        const NodeId call = graph.file_nodes[id].call;
        return finder_.at(graph.file_nodes[call != none ? call : id].offset);
    }

private:
    Block& main_block() { return graph.blocks[Graph::main]; }

    static void take_shape(TensorInfo& info, const Outline::Value& value) {
        info.dims.clear();
        info.ranked = true;
        for (const Outline::Dimension& dimension : *value.shape) {
            info.dims.push_back(dimension.size >= 0 ? dimension.size : 1);
        }
    }

    void fix_inputs() {
        for (const int id : outline_.graphs[0].inputs) {
            if (const Outline::Value& value = item_at(outline_.values, id); value.shape) {
                take_shape(graph.values[main_block().inputs[own_inputs]].info, value);
            }
            ++own_inputs;
        }
    }

    void replace_missing_weights() {
        for (ValueId id = 0; id < graph.values.size(); ++id) {
            Value& value = graph.values[id];
            if (value.constant == none || graph.constant_of(id).origin != Constant::Origin::Stored) {
                continue;
            }
            const StoredTensorView stored(graph.constant_of(id).message);
            Error ignored;
            if (stored.is_external() && check_header(stored, stored.data_type(), stored.shape(), ignored) &&
                !StoredElements().open(stored, weights_.reader(), ignored)) {
                value.constant = none;
                value.is_constant = false;
                value.info.type = stored.data_type();
                value.info.set_shape(stored.shape());
                main_block().inputs.push_back(id);
                missing_weights.push_back(id);
            }
        }
    }

    bool is_known(const Node& node) const {
        bool known = registry_.find(node.op_type, op_kind(node.domain, node.op_type)) != nullptr;
        for (const Attribute& attribute : node.attributes) {
            known = known && (attribute.tensor == none || graph.values[attribute.tensor].constant != none);
        }
        for (const BlockId subgraph : node.subgraphs) {
            for (const NodeId inner : graph.blocks[subgraph].nodes) {
                known = known && is_known(graph.nodes[inner]);
            }
        }
        return known;
    }

    bool has_lost(const Vector<ValueId>& ids) const {
        return std::any_of(ids.begin(), ids.end(), [&](ValueId id) { return id != none && is_lost_[id]; });
    }

    void replace_output(NodeId node, int position) {
        const ValueId id = graph.nodes[node].outputs[position];
        is_lost_[id] = true;
        if (!graph.is_top_level(node)) {
            return;
        }
        const Outline::Node& outlined = item_at(outline_.nodes, outlined_node(node));
        const Outline::Value& value = item_at(outline_.values, item_at(outlined.outputs, position));
        const auto is_free = [](const Outline::Dimension& dimension) { return dimension.size < 0; };
        if (value.data_type != DataType::Undefined && value.shape &&
            std::none_of(value.shape->begin(), value.shape->end(), is_free)) {
            is_lost_[id] = false;
            graph.values[id].producer = none;
            graph.values[id].info.type = value.data_type;
            take_shape(graph.values[id].info, value);
            main_block().inputs.push_back(id);
        }
    }

    void replace_unknown_nodes() {
        Vector<ValueId> wanted = std::move(main_block().outputs);
        for (const NodeId id : main_block().nodes) {
            Node& node = graph.nodes[id];
            if (is_known(node) && !has_lost(node.inputs) && !has_lost(node.captures)) {
                continue;
            }
            node.is_dead = true;
            is_whole = is_whole && node.op_type == "Constant";
            for (const Vector<ValueId>* read : {&node.inputs, &node.captures}) {
                for (const ValueId input : *read) {
                    wanted.push_back(input != none && graph.values[input].producer != none ? input : none);
                }
            }
            for (int position = 0; position < node.output_count(); ++position) {
                if (node.outputs[position] != none) {
                    replace_output(id, position);
                }
            }
        }
        main_block().outputs.clear();
        for (const ValueId id : wanted) {
            if (id != none && !is_lost_[id]) {
                main_block().outputs.push_back(id);
            }
        }
    }

    const Outline& outline_;
    const OpRegistry& registry_;
    Error& error_;
    StoredWeights<> weights_;
    NodeFinder<> finder_{outline_};
    Vector<bool> is_lost_;  ///< For each value: nothing computes it any more.
};

}  // namespace onnxlite::detail
