// Gives the values of a block their homes, and adds the copies between them.
#pragma once

#include "onnxlite/backends/vulkan/placement/choose.hpp"
#include "onnxlite/backends/vulkan/placement/order.hpp"

namespace onnxlite::detail::gpu {

/// A value of the graph keeps standing for the elements on the host, which is where subgraphs and callers find them.
/// Nodes on the device get twins in their place.
///
/// The nodes are put in stages. A stage ends with one `ToHost`, and a node runs in the earliest stage that has its
/// inputs, so a run waits for the device as seldom as it can.
class TransferAdder {
public:
    TransferAdder(Graph& graph, const Definitions& definitions)
        : graph_(graph), definitions_(definitions), values_(static_cast<size_t>(graph.values.size())) {}

    void add_to(BlockId id) {
        block_ = id;
        stages_.clear();
        int last_effect = 0;
        for (const NodeId index : graph_.blocks[id].nodes) {
            Node& node = graph_.nodes[index];
            const int stage = std::max(stage_of(node), has_effect(node) ? last_effect : 0);
            last_effect = has_effect(node) ? stage : last_effect;
            stages_.resize(std::max(stages_.size(), static_cast<size_t>(stage) + 1));
            read_inputs(node, stage);
            define_outputs(node, stage);
            stages_[static_cast<size_t>(stage)].nodes.push_back(index);
        }
        for (const ValueId output : graph_.blocks[id].outputs) {
            fetch(output);
        }
        write_order();
    }

private:
    struct ValuePlace {
        BlockId block = none;  // In which the rest holds.
        ValueId twin = none;
        int stage = 0;  // Of its producer.
        int twin_stage = 0;
        bool is_only_on_device = false;
        bool is_fetched = false;
    };

    struct Stage {
        std::vector<NodeId> nodes;
        std::vector<ValueId> fetched;
    };

    ValuePlace& place_of(ValueId id) {
        ValuePlace& place = values_[static_cast<size_t>(id)];
        place = place.block == block_ ? place : ValuePlace{block_};
        return place;
    }

    static bool needs_on_host(const Node& node, int input) {
        return node.op->is_on_device ? definition_on_device(node).version->reads_on_host(input)
                                     : !reads_only_shape(node);
    }

    int stage_of(const Node& node) {
        int stage = 0;
        const auto wait_for = [&](ValueId id, bool on_host) {
            const ValuePlace& place = place_of(id);
            stage = std::max(stage, place.stage + (on_host && place.is_only_on_device ? 1 : 0));
        };
        for (int i = 0; i < node.input_count(); ++i) {
            if (node.inputs[i] != none) {
                wait_for(node.inputs[i], needs_on_host(node, i));
            }
        }
        for (const ValueId id : node.captures) {
            wait_for(id, true);
        }
        return stage;
    }

    void fetch(ValueId id) {
        ValuePlace& place = place_of(id);
        if (place.is_only_on_device && !std::exchange(place.is_fetched, true)) {
            stages_[static_cast<size_t>(place.stage)].fetched.push_back(id);
        }
    }

    void read_inputs(Node& node, int stage) {
        for (int i = 0; i < node.input_count(); ++i) {
            ValueId& id = node.inputs[i];
            if (id == none) {
                continue;
            }
            if (needs_on_host(node, i)) {
                fetch(id);
            } else if (node.op->is_on_device || place_of(id).is_only_on_device) {
                id = twin_for(node, id, stage);
            }
        }
        for (const ValueId id : node.captures) {
            fetch(id);
        }
    }

    /// An upload stands just before its first reader, so that it takes no memory earlier.
    ValueId twin_for(const Node& reader, ValueId id, int stage) {
        ValuePlace& place = place_of(id);
        if (place.twin == none || stage < place.twin_stage) {
            const NodeId upload = add_node(to_device, reader);
            place.twin = add_twin(id, upload);
            place.twin_stage = stage;
            graph_.nodes[upload].inputs = {id};
            graph_.nodes[upload].outputs = {place.twin};
            stages_[static_cast<size_t>(stage)].nodes.push_back(upload);
        }
        return place.twin;
    }

    void define_outputs(Node& node, int stage) {
        for (int i = 0; i < node.output_count(); ++i) {
            ValueId& id = node.outputs[i];
            if (id == none) {
                continue;
            }
            ValuePlace& place = place_of(id);
            place.stage = stage;
            if (node.op->is_on_device && !definition_on_device(node).version->writes_on_host(i)) {
                place.is_only_on_device = true;
                id = place.twin = add_twin(id, graph_.values[id].producer);
            }
        }
    }

    ValueId add_twin(ValueId id, NodeId producer) {
        const ValueId twin = graph_.add_value(graph_.values[id].name);
        Value& value = graph_.values[twin];
        value.info.set_type_like(graph_.values[id].info);
        value.info.set_shape_like(graph_.values[id].info);
        value.producer = producer;
        value.is_constant = graph_.values[id].is_constant;
        value.is_on_device = true;
        return twin;
    }

    NodeId add_node(const DeviceOperator& transfer, const Node& origin) {
        const NodeId id = graph_.nodes.add();
        Node& node = graph_.nodes[id];
        bind_operator(node, definitions_.own(transfer));
        node.op_type = node.op->schema->name;
        node.domain = node.op->schema->domain;
        node.name = origin.name;
        node.source = origin.source;
        node.block = block_;
        return id;
    }

    NodeId add_download(const std::vector<ValueId>& fetched) {
        const NodeId download = add_node(to_host, graph_.nodes[graph_.values[fetched.back()].producer]);
        for (const ValueId id : fetched) {
            graph_.nodes[download].inputs.push_back(place_of(id).twin);
            graph_.nodes[download].outputs.push_back(id);
            Value& value = graph_.values[id];
            value.producer = download;
            value.info.has_values = false;
            value.info.values.clear();
        }
        return download;
    }

    void write_order() {
        Vector<NodeId> order;
        for (Stage& stage : stages_) {
            order_in_waves(graph_, stage.nodes);
            for (const NodeId id : stage.nodes) {
                order.push_back(id);
            }
            if (!stage.fetched.empty()) {
                order.push_back(add_download(stage.fetched));
            }
        }
        graph_.blocks[block_].nodes = std::move(order);
    }

    Graph& graph_;
    const Definitions& definitions_;
    std::vector<ValuePlace> values_;
    BlockId block_ = none;
    std::vector<Stage> stages_;
};

}  // namespace onnxlite::detail::gpu
