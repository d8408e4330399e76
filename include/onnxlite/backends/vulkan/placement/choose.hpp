// Decides which nodes run on the device. Each of the others gets its `why_on_cpu`.
#pragma once

#include "onnxlite/backends/vulkan/definitions.hpp"

namespace onnxlite::detail::gpu {

/// It needs no elements of its input, wherever that lies.
constexpr bool reads_only_shape(const Node& node) {
    return node.is("Shape") || node.is("Size");
}

/// It will move to the prologue.
inline bool is_constant_node(const Graph& graph, const Node& node) {
    return std::any_of(node.outputs.begin(), node.outputs.end(),
                       [&](ValueId id) { return id != none && graph.values[id].is_constant; });
}

/// Calls `visit(block)`, outer blocks first. The subgraphs of a faulty node may never have been lowered, and are left
/// out.
void for_each_sound_block(const Graph& graph, BlockId id, const auto& visit) {
    visit(id);
    for (const NodeId index : graph.blocks[id].nodes) {
        const Node& node = graph.nodes[index];
        for (size_t i = 0; !node.is_faulty && i < node.subgraphs.size(); ++i) {
            for_each_sound_block(graph, node.subgraphs[i], visit);
        }
    }
}

/// Looks at each node by itself.
class NodeChoice {
public:
    NodeChoice(Lowering& lowering, const Definitions& definitions)
        : lowering_(lowering),
          graph_(lowering.graph()),
          definitions_(definitions),
          follows_shapes_(static_cast<size_t>(graph_.values.size())),
          is_read_on_host_(follows_shapes_),
          counts_inputs_(follows_shapes_),
          steers_device_(follows_shapes_) {}

    /// For the nodes from `first` on. Outer blocks come first.
    void choose(BlockId block, NodeId first) {
        const Vector<NodeId>& order = graph_.blocks[block].nodes;
        for (const NodeId id : order) {
            trace_shapes(graph_.nodes[id]);
            trace_counts(graph_.nodes[id]);
        }
        note_host_reads(graph_.blocks[block].outputs);
        for (size_t i = order.size(); i-- > 0;) {
            Node& node = graph_.nodes[order[i]];
            if (order[i] >= first && !node.op->is_on_device) {
                node.why_on_cpu = objection(node);
            }
            note_host_reads(node);
        }
    }

private:
    bool are_from_shapes(const Vector<ValueId>& ids) const {
        return std::all_of(ids.begin(), ids.end(), [&](ValueId id) {
            return id == none || graph_.values[id].is_constant || follows_shapes_[id];
        });
    }

    static bool is_pure(const Node& node) {
        return node.kind != 0 && !node.op->schema->random && node.subgraphs.empty();
    }

    bool is_count(ValueId id) const { return (types::indices | DataType::Bool).contains(graph_.values[id].info.type); }

    void trace_counts(const Node& node) {
        const bool reads_counts = is_pure(node) && std::all_of(node.inputs.begin(), node.inputs.end(), [&](ValueId id) {
                                      return are_from_shapes({id}) || counts_inputs_[id] ||
                                             (graph_.values[id].producer == none && is_count(id));
                                  });
        for (const ValueId id : node.outputs) {
            if (id != none) {
                counts_inputs_[id] = reads_counts && is_count(id);
            }
        }
    }

    void trace_shapes(const Node& node) {
        for (const ValueId id : node.outputs) {
            if (id != none) {
                follows_shapes_[id] = reads_only_shape(node) || (is_pure(node) && are_from_shapes(node.inputs));
            }
        }
    }

    void note_host_reads(const Vector<ValueId>& ids) {
        for (const ValueId id : ids) {
            if (id != none) {
                is_read_on_host_[id] = true;
            }
        }
    }

    void note_host_reads(const Node& node) {
        note_host_reads(node.captures);
        const OpDefinition* version = node.op->is_on_device        ? node.op
                                      : node.why_on_cpu == nullptr ? definitions_.find(node)->definition
                                                                   : nullptr;
        for (int i = 0; i < node.input_count() && !reads_only_shape(node); ++i) {
            if (version == nullptr || static_cast<const DeviceDefinition*>(version)->version->reads_on_host(i)) {
                note_host_reads({node.inputs[i]});
                if (node.inputs[i] != none && (version != nullptr || computes_lengths(node))) {
                    steers_device_[node.inputs[i]] = true;
                }
            }
        }
    }

    /// Such as the sum of an attention mask. On the device, it would cost a second submission to learn the result.
    bool computes_lengths(const Node& node) const {
        return std::any_of(node.outputs.begin(), node.outputs.end(),
                           [&](ValueId id) { return id != none && counts_inputs_[id] && steers_device_[id]; });
    }

    /// The planner computes it if it is small. A large result, such as a mask, is better made where it is read.
    bool is_shape_arithmetic(const Node& node) const {
        return std::any_of(node.outputs.begin(), node.outputs.end(), [&](ValueId id) {
            return id != none && follows_shapes_[id] &&
                   (reads_only_shape(node) || graph_.values[id].info.has_values || is_read_on_host_[id]);
        });
    }

    const char* objection_to_operands(const Vector<ValueId>& ids) const {
        for (const ValueId id : ids) {
            if (id != none && !device_types.contains(graph_.values[id].info.type)) {
                return "the device does not hold the type of an operand";
            }
            if (id != none && !graph_.values[id].info.ranked) {
                return "the rank of an operand is not known at load";
            }
        }
        return nullptr;
    }

    const char* objection(const Node& node) const {
        if (is_constant_node(graph_, node)) {
            return "it reads only constants";
        }
        if (is_shape_arithmetic(node) || computes_lengths(node)) {
            return Placer::shape_arithmetic;
        }
        const RegisteredOp* op = node.kind != 0 ? definitions_.find(node) : nullptr;
        if (op == nullptr) {
            return node.subgraphs.empty() ? "the device lacks this operator" : "the CPU steers its subgraphs";
        }
        for (const Vector<ValueId>* ids : {&node.inputs, &node.outputs}) {
            if (const char* reason = objection_to_operands(*ids)) {
                return reason;
            }
        }
        const auto own = static_cast<const DeviceDefinition*>(op->definition)->version->objection;
        return own != nullptr ? own(Rewriter(lowering_, node)) : nullptr;
    }

    Lowering& lowering_;
    Graph& graph_;
    const Definitions& definitions_;
    Vector<bool> follows_shapes_;  // For each value: shapes and constants alone decide it.
    Vector<bool> is_read_on_host_;
    Vector<bool>
        counts_inputs_;  // It is integers that follow from shapes and from the integers that the host was given.
    Vector<bool> steers_device_;  // The host needs it to queue a step of the device.
};

}  // namespace onnxlite::detail::gpu
