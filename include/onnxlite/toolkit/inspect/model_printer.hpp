// Writes a model, its graphs and its functions in ONNX's text syntax.
#pragma once

#include "onnxlite/toolkit/inspect/syntax_writer.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class ModelPrinter : public SyntaxWriter<> {
public:
    using SyntaxWriter<>::SyntaxWriter;

    void put_model(const ModelView& model) {
        put("<\n  ir_version: " + shortest_digits(model.ir_version()) + ",\n");
        put_opsets(model.opsets());
        put_property("producer_name", model.producer_name());
        put_property("producer_version", model.producer_version());
        put_property("domain", model.domain());
        put(model.model_version() != 0 ? ",\n  model_version: " + shortest_digits(model.model_version()) : "");
        put_property("doc_string", model.doc_string());
        if (!model.metadata().empty()) {
            put(",\n  metadata_props: ");
            put_entries(model.metadata());
        }
        put("\n>\n");
        put_name(model.graph().name());
        put_graph(model.graph());
        put("\n");
        for (const FunctionView function : model.functions()) {
            put_function(function);
        }
    }

private:
    void new_line(int deeper = 0) { put("\n" + std::string(2 * static_cast<size_t>(depth_ + deeper), ' ')); }

    void put_property(std::string_view key, std::string_view text) {
        if (!text.empty()) {
            put(",\n  " + std::string(key) + ": ");
            put_string(text);
        }
    }

    void put_opsets(const Repeated<OpsetView>& opsets) {
        ListSeparator comma;
        put("  opset_import: [");
        for (const OpsetView opset : opsets) {
            put(comma.next());
            put_string(opset.domain());
            put(": " + shortest_digits(opset.version()));
        }
        put("]");
    }

    void put_item(std::string_view text) { put_string(text); }
    void put_item(int64_t number) { put(shortest_digits(number)); }
    void put_item(const TypeView& type) { put_type(type); }
    void put_item(const SparseTensorView& tensor) { put_tensor(tensor, nullptr); }

    /// Without a point or an exponent, it would read back as an integer.
    void put_item(float number) {
        const std::string digits = shortest_digits(number);
        put(digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits);
    }

    /// The parser takes no quoted name here.
    void put_item(const StoredTensorView& tensor) {
        const std::string_view name = tensor.name();
        put_tensor(tensor, is_plain_identifier(name) ? &name : nullptr);
    }

    void put_item(const GraphView& graph) {
        put(subgraph_identifier(graph.name()));
        put_graph(graph);
    }

    void put_item(const ValueInfoView& info) {
        // A type with no field at all says nothing.
        if (Field field; Message::Fields(message_of(info.type())).next(field)) {
            put_type(info.type());
            put(" ");
        }
        put_name(info.name());
    }

    template <class Item>
    void put_list(std::string_view open, const Repeated<Item>& items, std::string_view close) {
        ListSeparator comma;
        put(open);
        for (const Item item : items) {
            put(comma.next());
            put_item(item);
        }
        put(close);
    }

    void put_names(const Repeated<std::string_view>& names) {
        ListSeparator comma;
        for (const std::string_view name : names) {
            put(comma.next());
            put_name(name);
        }
    }

    /// The type is written where the value does not tell it.
    static bool needs_type(const AttributeView& attribute) {
        switch (attribute.type()) {
            case AttributeType::Floats:
                return attribute.floats().empty();
            case AttributeType::Ints:
                return attribute.ints().empty();
            case AttributeType::Strings:
                return attribute.strings().empty();
            case AttributeType::Tensors:
            case AttributeType::Graphs:
            case AttributeType::Types:
                return true;
            default:
                return false;
        }
    }

    static std::string_view syntax_name_of(AttributeType type) {
        if (type == AttributeType::Type || type == AttributeType::Types) {
            return type == AttributeType::Type ? "type_proto" : "type_protos";
        }
        return name_of(type);
    }

    void put_attribute(const AttributeView& attribute, std::string_view name) {
        const std::string_view reference = attribute.ref_attr_name();
        put_name(name);
        if (attribute.type() != AttributeType::Undefined && (needs_type(attribute) || !reference.empty())) {
            put(": ");
            put(syntax_name_of(attribute.type()));
        }
        put(" = ");
        if (reference.empty()) {
            put_value(attribute);
        } else {
            put("@");
            put_name(reference);
        }
    }

    void put_value(const AttributeView& attribute) {
        switch (attribute.type()) {
            case AttributeType::Undefined:  // A zero that the writer left out.
            case AttributeType::Int:
                return put_item(attribute.i());
            case AttributeType::Float:
                return put_item(attribute.f());
            case AttributeType::String:
                return put_item(attribute.s());
            case AttributeType::Tensor:
                return put_item(attribute.t());
            case AttributeType::Graph:
                return put_item(attribute.g());
            case AttributeType::SparseTensor:
                return put_item(attribute.sparse_tensor());
            case AttributeType::Type:
                return put_item(attribute.tp());
            case AttributeType::Floats:
                return put_list("[", attribute.floats(), "]");
            case AttributeType::Ints:
                return put_list("[", attribute.ints(), "]");
            case AttributeType::Strings:
                return put_list("[", attribute.strings(), "]");
            case AttributeType::Tensors:
                return put_list("[", attribute.tensors(), "]");
            case AttributeType::Graphs:
                return put_list("[", attribute.graphs(), "]");
            case AttributeType::SparseTensors:
                return put_list("[", attribute.sparse_tensors(), "]");
            case AttributeType::Types:
                return put_list("[", attribute.type_protos(), "]");
        }
    }

    void put_operator(const NodeView& node) {
        const std::string_view domain = node.domain();
        bool is_plain = true;
        for (size_t start = 0; start <= domain.size();) {
            const size_t end = std::min(domain.find('.', start), domain.size());
            is_plain = is_plain && is_plain_identifier(domain.substr(start, end - start));
            start = end + 1;
        }
        if (is_plain) {
            put(domain);
        } else if (!domain.empty()) {
            put_string(domain);
        }
        put(domain.empty() ? "" : ".");
        put_name(node.op_type());
        if (!node.overload().empty()) {
            put(":");
            put_name(node.overload());
        }
    }

    void put_attributes(const NodeView& node) {
        const bool is_constant = is_constant_node(node);
        ListSeparator comma;
        put(" <");
        for (const AttributeView attribute : node.attributes()) {
            put(comma.next());
            const bool is_made_dense = is_constant && attribute.sparse_tensor().is_present();
            put_attribute(attribute, is_made_dense ? "value" : attribute.name());
        }
        put(">");
    }

    void put_nodes(const Repeated<NodeView>& nodes) {
        put(" {");
        ++depth_;
        for (const NodeView node : nodes) {
            new_line();
            if (!node.name().empty()) {
                put("[");
                put_name(node.name());
                put("] ");
            }
            put_names(node.outputs());
            put(" = ");
            put_operator(node);
            put("(");
            put_names(node.inputs());
            put(")");
            if (!node.attributes().empty()) {
                put_attributes(node);
            }
        }
        --depth_;
        new_line();
        put("}");
    }

    /// Initializers and the declared types of inner values share one list, with a line for each.
    void put_declarations(const GraphView& graph, const Repeated<ValueInfoView>& infos) {
        if (graph.initializers().empty() && graph.sparse_initializers().empty() && infos.empty()) {
            return;
        }
        ListSeparator comma(",");
        const auto put_initializers = [&](const auto& tensors) {
            for (const auto tensor : tensors) {
                const std::string_view name = tensor.name();
                put(comma.next());
                new_line(1);
                put_tensor(tensor, &name);
            }
        };
        put(" <");
        put_initializers(graph.initializers());
        put_initializers(graph.sparse_initializers());
        for (const ValueInfoView info : infos) {
            put(comma.next());
            new_line(1);
            put_item(info);
        }
        new_line();
        put(">");
    }

    void put_graph(const GraphView& graph) {
        put_list(" (", graph.inputs(), ") => ");
        put_list("(", graph.outputs(), ")");
        put_declarations(graph, graph.value_info());
        put_nodes(graph.nodes());
    }

    void put_function(const FunctionView& function) {
        put("\n<\n");
        put_opsets(function.opsets());
        put_property("domain", function.domain());
        put_property("overload", function.overload());
        put_property("doc_string", function.doc_string());
        put("\n>\n");
        put_name(function.name());
        put_function_attributes(function);
        put(" (");
        put_names(function.inputs());
        put(") => (");
        put_names(function.outputs());
        put(")");
        put_declarations({}, {message_of(function), proto::Function::value_info});
        put_nodes(function.nodes());
        put("\n");
    }

    void put_function_attributes(const FunctionView& function) {
        if (function.attribute_names().empty() && function.attribute_defaults().empty()) {
            return;
        }
        ListSeparator comma;
        put(" <");
        for (const std::string_view name : function.attribute_names()) {
            put(comma.next());
            put_name(name);
        }
        for (const AttributeView attribute : function.attribute_defaults()) {
            put(comma.next());
            put_attribute(attribute, attribute.name());
        }
        put(">");
    }

    int depth_ = 0;
};

}  // namespace onnxlite::detail
