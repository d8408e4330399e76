// From a model's views to a document.
#pragma once

#include "onnxlite/toolkit/edit/mentions.hpp"
#include "onnxlite/toolkit/edit/origin.hpp"
#include "onnxlite/toolkit/edit/scopes.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY edit::Dimension dimension_from(const DimensionView& view) {
    return view.value() ? edit::Dimension(*view.value()) : edit::Dimension(std::string(view.symbol()));
}

ONNXLITE_LAZY void read_declared_type(TypeView type, edit::ValueInfo& info) {
    info.type = type.data_type();
    while (is_container(type.data_type())) {
        type = type.item_type();
        info.items.push_back(type.data_type());
    }
    info.has_shape = type.has_shape();
    for (const DimensionView dimension : type.shape()) {
        info.shape.push_back(dimension_from(dimension));
    }
}

ONNXLITE_LAZY
class DocumentDecoder {
public:
    explicit DocumentDecoder(const Model& model) : origin_(std::make_shared<EditOrigin>(model)) {}

    void decode(edit::Document& document) const {
        const Model& model = origin_->model();
        document.source = {model.bytes(), origin_};
        document.ir_version = model.ir_version();
        document.producer_name = model.producer_name();
        document.producer_version = model.producer_version();
        document.doc_string = model.doc_string();
        decode(origin_->child(model.bytes(), proto::Model::graph), document.graph);
        list_mentions(model.bytes(), MentionKind::Training, document.graph.mentions);
        decode_all(model.bytes(), proto::Model::opset_import, document.opsets);
        decode_all(model.bytes(), proto::Model::functions, document.functions);
        decode_all(model.bytes(), proto::Model::metadata_props, document.metadata);
    }

private:
    template <class Item>
    void decode_all(std::string_view bytes, uint32_t number, std::vector<Item>& items) const {
        const Repeated<std::string_view> messages(Message(bytes), number);
        items.reserve(items.size() + messages.size());
        for (const std::string_view message : messages) {
            decode(message, items.emplace_back());
        }
    }

    static void decode(std::string_view bytes, std::string& text) { text = bytes; }

    void decode(std::string_view bytes, edit::Opset& opset) const {
        const OpsetView view{Message(bytes)};
        opset = {std::string(view.domain()), view.version(), {bytes, origin_}};
    }

    void decode(std::string_view bytes, edit::MetadataEntry& entry) const {
        const EntryView view{Message(bytes)};
        entry = {std::string(view.key()), std::string(view.value()), {bytes, origin_}};
    }

    void decode(std::string_view bytes, edit::ValueInfo& info) const {
        const ValueInfoView view{Message(bytes)};
        info.source = {bytes, origin_};
        info.name = view.name();
        read_declared_type(view.type(), info);
    }

    void decode(std::string_view bytes, edit::Initializer& tensor, bool is_sparse = false) const {
        tensor.stored.source = {bytes, origin_};
        tensor.stored.is_sparse = is_sparse;
        tensor.name = stored_view(tensor).name();
    }

    void decode_sparse(std::string_view bytes, uint32_t number, std::vector<edit::Initializer>& tensors) const {
        for (const std::string_view message : Repeated<std::string_view>(Message(bytes), number)) {
            decode(message, tensors.emplace_back(), true);
        }
    }

    void decode(std::string_view bytes, edit::Attribute& attribute) const {
        const AttributeView view{Message(bytes)};
        attribute.source = {bytes, origin_};
        attribute.name = view.name();
        attribute.type = view.type();
        attribute.ref_attr_name = view.ref_attr_name();
        attribute.i = view.i();
        attribute.f = view.f();
        attribute.s = view.s();
        for (const int64_t number : view.ints()) {
            attribute.ints.push_back(number);
        }
        for (const float number : view.floats()) {
            attribute.floats.push_back(number);
        }
        decode_all(bytes, proto::Attribute::strings, attribute.strings);
        decode_messages(view, attribute);
    }

    void decode_messages(const AttributeView& view, edit::Attribute& attribute) const {
        const std::string_view bytes = attribute.source.bytes;
        if (attribute.type == AttributeType::Tensor && view.t().is_present()) {
            decode(origin_->child(bytes, proto::Attribute::t), attribute.tensors.emplace_back());
        } else if (attribute.type == AttributeType::SparseTensor && view.sparse_tensor().is_present()) {
            decode(origin_->child(bytes, proto::Attribute::sparse_tensor), attribute.tensors.emplace_back(), true);
        } else if (attribute.type == AttributeType::Graph && view.g().is_present()) {
            decode(origin_->child(bytes, proto::Attribute::g), attribute.graphs.emplace_back());
        } else if (attribute.type == AttributeType::Tensors) {
            decode_all(bytes, proto::Attribute::tensors, attribute.tensors);
        } else if (attribute.type == AttributeType::SparseTensors) {
            decode_sparse(bytes, proto::Attribute::sparse_tensors, attribute.tensors);
        } else if (attribute.type == AttributeType::Graphs) {
            decode_all(bytes, proto::Attribute::graphs, attribute.graphs);
        }
    }

    void decode(std::string_view bytes, edit::Node& node) const {
        const NodeView view{Message(bytes)};
        node.source = {bytes, origin_};
        node.name = view.name();
        node.op_type = view.op_type();
        node.domain = view.domain();
        decode_all(bytes, proto::Node::input, node.inputs);
        decode_all(bytes, proto::Node::output, node.outputs);
        decode_all(bytes, proto::Node::attribute, node.attributes);
    }

    /// Of initializers with one name only the last counts.
    static void drop_superseded(std::vector<edit::Initializer>& tensors) {
        NameMap lasts;
        for (size_t i = 0; i < tensors.size(); ++i) {
            lasts.set(tensors[i].name, static_cast<int>(i));
        }
        keep_if(tensors,
                [&](const edit::Initializer& tensor) { return lasts.find(tensor.name) == &tensor - tensors.data(); });
    }

    void decode(std::string_view bytes, edit::Graph& graph) const {
        graph.source = {bytes, origin_};
        graph.name = Message(bytes).text(proto::Graph::name);
        decode_all(bytes, proto::Graph::node, graph.nodes);
        decode_all(bytes, proto::Graph::input, graph.inputs);
        decode_all(bytes, proto::Graph::output, graph.outputs);
        decode_all(bytes, proto::Graph::value_info, graph.value_info);
        decode_all(bytes, proto::Graph::initializer, graph.initializers);
        decode_sparse(bytes, proto::Graph::sparse_initializer, graph.initializers);
        drop_superseded(graph.initializers);
        list_mentions(bytes, MentionKind::Annotation, graph.mentions);
    }

    void decode(std::string_view bytes, edit::Function& function) const {
        const FunctionView view{Message(bytes)};
        function.source = {bytes, origin_};
        function.name = view.name();
        function.domain = view.domain();
        for (const std::string_view name : view.inputs()) {
            function.body.inputs.emplace_back(std::string(name));
        }
        for (const std::string_view name : view.outputs()) {
            function.body.outputs.emplace_back(std::string(name));
        }
        decode_all(bytes, proto::Function::node, function.body.nodes);
        decode_all(bytes, proto::Function::value_info, function.body.value_info);
        decode_all(bytes, proto::Function::opset_import, function.opsets);
        decode_all(bytes, proto::Function::attribute_proto, function.attribute_defaults);
    }

    std::shared_ptr<EditOrigin> origin_;
};

}  // namespace onnxlite::detail
