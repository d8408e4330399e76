// Tells a model's weights from the constants that are part of its architecture, before any pass has looked at them.
#pragma once

#include "onnxlite/graph/graph.hpp"

namespace onnxlite::detail {

/// The value itself, or the tensor or the value that Constant and Identity nodes hand on as it.
ONNXLITE_COLD constexpr ValueId behind_copies(const Graph& graph, ValueId id) {
    // A graph that has not been sorted may have a cycle.
    for (int hops = 0; id != none && hops <= graph.nodes.size(); ++hops) {
        id = graph.resolve(id);
        const NodeId producer = graph.values[id].producer;
        if (producer == none || !graph.nodes[producer].domain.empty()) {
            break;
        }
        const Node& node = graph.nodes[producer];
        const Attribute* value = node.op_type == "Constant" ? node.attributes.find("value") : nullptr;
        if (value != nullptr && value->tensor != none) {
            return value->tensor;
        }
        if (node.op_type != "Identity" || node.input(0) == none) {
            break;
        }
        id = node.input(0);
    }
    return id;
}

/// Passes do not see the elements of a replaceable constant, so they cannot fold it or build it into a kernel.
ONNXLITE_LAZY
class ReplaceableMarker {
public:
    constexpr explicit ReplaceableMarker(Graph& graph) : graph_(graph) {}

    ONNXLITE_COLD constexpr void mark() {
        for (NodeId id = 0; id < graph_.nodes.size(); ++id) {
            separate_copy(graph_.nodes[id]);
        }
        Vector<bool> is_setting(static_cast<size_t>(graph_.constants.size()));
        for (NodeId id = 0; id < graph_.nodes.size(); ++id) {
            const Node& node = graph_.nodes[id];
            for (int index = 0; index < node.input_count() && !node.is_dead && node.op_type != "Identity"; ++index) {
                if (const ValueId stored = stored_behind(node.inputs[index]); stored != none) {
                    const int constant = graph_.values[stored].constant;
                    is_setting[constant] = is_setting[constant] || !is_weight(node, index, graph_.values[stored]);
                    graph_.constants[constant].is_replaceable = !is_setting[constant];
                }
            }
        }
    }

private:
    constexpr ValueId stored_behind(ValueId id) const {
        id = behind_copies(graph_, id);
        const bool is_stored = id != none && graph_.values[id].constant != none &&
                               graph_.constant_of(id).origin == Constant::Origin::Stored;
        return is_stored ? id : none;
    }

    /// PyTorch stores parameters once that happen to be equal, and gives the others by an Identity. In another
    /// capture they differ.
    constexpr void separate_copy(Node& node) {
        const ValueId shared = node.op_type == "Identity" && !node.is_dead ? stored_behind(node.output()) : none;
        if (shared != none) {
            node.inputs[0] = graph_.add_value(graph_.values[node.output()].name);
            graph_.store(node.inputs[0], Constant::Origin::Stored, graph_.constant_of(shared).message);
        }
    }

    /// Passes see only small tensors. Of those, the ones that can decide a shape or a kernel are settings, and so is a
    /// number that the exporter has taken from the program's text.
    ONNXLITE_COLD constexpr bool is_weight(const Node& reader, int index, const Value& value) const {
        const StoredTensorView stored(graph_.constants[value.constant].message);
        const DataType type = stored.data_type();
        const Shape shape = stored.shape();
        if (type == DataType::String || !shape.is_valid() || shape.count() == 0) {
            return false;
        }
        if (shape.count() > max_carried(type)) {
            return true;
        }
        const std::string_view op = reader.op_type;
        const bool is_quantized =
            op.ends_with("izeLinear") || op.starts_with("QLinear") || op.ends_with("Integer") || op == "QGemm";
        const bool takes_settings = op == "Resize" || op == "Upsample" || op == "Pad" || op == "Clip" || op == "Pow" ||
                                    op == "Dropout" || op == "OneHot";
        const bool is_literal = value.name.empty() && shape.rank() == 0;
        return is_quantized || (is_real(type) && !is_literal && !(takes_settings && index > 0) && op != "Range");
    }

    Graph& graph_;
};

}  // namespace onnxlite::detail
