// From a document to the bytes of a model.
#pragma once

#include <algorithm>

#include "onnxlite/toolkit/edit/encode_tensor.hpp"
#include "onnxlite/toolkit/edit/encode_type.hpp"
#include "onnxlite/toolkit/edit/mentions.hpp"

namespace onnxlite::detail {

/// The bytes point into the document, which must stay as it is while they are in use.
ONNXLITE_LAZY
class DocumentEncoder {
public:
    DocumentEncoder(const edit::Document& document, TensorPlacement placement) : tensors_(std::move(placement)) {
        MessagePatch out(model_, document.source.bytes);
        encode(out, document);
        out.finish();
    }

    const std::optional<Error>& error() const { return tensors_.error(); }
    const Rope& model() const { return model_; }
    const Rope& data() const { return tensors_.data(); }

    std::string joined() const { return model_.joined(); }

private:
    template <class Item>
    void set_all(MessagePatch& out, uint32_t number, const std::vector<Item>& items) {
        out.drop(number);
        for (const Item& item : items) {
            add(out, number, item);
        }
    }

    template <class Item>
    void add(MessagePatch& out, uint32_t number, const Item& item) {
        out.add_message(number, item.source.bytes, [&](MessagePatch& inner) { encode(inner, item); });
    }

    static void add(MessagePatch& out, uint32_t number, const std::string& text) { out.add_text(number, text); }

    void set_tensors(MessagePatch& out, uint32_t number, const std::vector<edit::Initializer>& tensors, bool sparse,
                     bool may_leave = true) {
        out.drop(number);
        for (const edit::Initializer& tensor : tensors) {
            if (tensor.stored.is_sparse == sparse) {
                out.add_message(number, tensor.stored.source.bytes,
                                [&](MessagePatch& inner) { tensors_.encode(inner, tensor, may_leave); });
            }
        }
    }

    static void set_names(MessagePatch& out, uint32_t number, const std::vector<edit::ValueInfo>& values) {
        out.drop(number);
        for (const edit::ValueInfo& value : values) {
            out.add_text(number, value.name);
        }
    }

    static void encode(MessagePatch& out, const edit::ValueInfo& info) { encode_value_info(out, info); }

    static void encode(MessagePatch& out, const edit::Opset& opset) {
        out.set_text(proto::Opset::domain, opset.domain);
        out.set_integer(proto::Opset::version, opset.version);
    }

    static void encode(MessagePatch& out, const edit::MetadataEntry& entry) {
        out.set_text(proto::Entry::key, entry.key);
        out.set_text(proto::Entry::value, entry.value);
    }

    void encode(MessagePatch& out, const edit::Attribute& attribute) {
        const bool keeps_type =
            attribute.source.origin != nullptr && AttributeView(out.source()).type() == attribute.type;
        if (!keeps_type) {
            // Starting afresh drops the old value, whichever field held it.
            out.forget_source();
        }
        out.set_text(proto::Attribute::name, attribute.name);
        if (attribute.ref_attr_name.empty()) {
            encode_value(out, attribute, keeps_type);
        }
        if (!keeps_type) {
            out.add_integer(proto::Attribute::type, static_cast<int64_t>(attribute.type));
        }
        if (attribute.ref_attr_name.empty() && !out.source().text(proto::Attribute::ref_attr_name).empty()) {
            out.drop(proto::Attribute::ref_attr_name);
        } else {
            out.set_text(proto::Attribute::ref_attr_name, attribute.ref_attr_name);
        }
    }

    void encode_value(MessagePatch& out, const edit::Attribute& attribute, bool keeps_type) {
        using Proto = proto::Attribute;
        switch (attribute.type) {
            case AttributeType::Strings:
                return set_all(out, Proto::strings, attribute.strings);
            case AttributeType::Tensor:
                // Only that of a Constant is a weight. Operators such as tree ensembles need theirs to be inferred.
                return set_tensors(out, Proto::t, attribute.tensors, false, attribute.name == "value");
            case AttributeType::Tensors:
                return set_tensors(out, Proto::tensors, attribute.tensors, false);
            case AttributeType::SparseTensor:
                return set_tensors(out, Proto::sparse_tensor, attribute.tensors, true);
            case AttributeType::SparseTensors:
                return set_tensors(out, Proto::sparse_tensors, attribute.tensors, true);
            case AttributeType::Graph:
                return set_all(out, Proto::g, attribute.graphs);
            case AttributeType::Graphs:
                return set_all(out, Proto::graphs, attribute.graphs);
            default:
                if (!keeps_type || !has_plain_value(AttributeView(out.source()), attribute)) {
                    encode_plain_value(out, attribute);
                }
        }
    }

    static bool has_plain_value(const AttributeView& old, const edit::Attribute& attribute) {
        const auto same_bits = [](float a, float b) {
            return std::bit_cast<uint32_t>(a) == std::bit_cast<uint32_t>(b);
        };
        return old.ref_attr_name().empty() && old.i() == attribute.i && same_bits(old.f(), attribute.f) &&
               old.s() == attribute.s &&
               std::equal(attribute.ints.begin(), attribute.ints.end(), old.ints().begin(), old.ints().end()) &&
               std::equal(attribute.floats.begin(), attribute.floats.end(), old.floats().begin(), old.floats().end(),
                          same_bits);
    }

    static void encode_plain_value(MessagePatch& out, const edit::Attribute& attribute) {
        using Proto = proto::Attribute;
        if (attribute.type == AttributeType::Float) {
            out.drop(Proto::f, WireType::Fixed32);
            out.add_real(Proto::f, attribute.f);
        } else if (attribute.type == AttributeType::Int) {
            out.drop(Proto::i, WireType::Varint);
            out.add_integer(Proto::i, attribute.i);
        } else if (attribute.type == AttributeType::String) {
            out.drop(Proto::s);
            out.add_text(Proto::s, attribute.s);
        } else if (attribute.type == AttributeType::Floats) {
            out.drop_numbers(Proto::floats, WireType::Fixed32);
            for (const float number : attribute.floats) {
                out.add_real(Proto::floats, number);
            }
        } else if (attribute.type == AttributeType::Ints) {
            out.drop_numbers(Proto::ints, WireType::Varint);
            for (const int64_t number : attribute.ints) {
                out.add_integer(Proto::ints, number);
            }
        }
    }

    void encode(MessagePatch& out, const edit::Node& node) {
        set_all(out, proto::Node::input, node.inputs);
        set_all(out, proto::Node::output, node.outputs);
        out.set_text(proto::Node::name, node.name);
        out.set_text(proto::Node::op_type, node.op_type);
        set_all(out, proto::Node::attribute, node.attributes);
        out.set_text(proto::Node::domain, node.domain);
    }

    void encode(MessagePatch& out, const edit::Graph& graph) {
        const bool needs_name = graph.name.empty() && graph.source.origin == nullptr;
        set_all(out, proto::Graph::node, graph.nodes);
        out.set_text(proto::Graph::name, needs_name ? std::string_view("graph") : graph.name);
        set_tensors(out, proto::Graph::initializer, graph.initializers, false);
        set_all(out, proto::Graph::input, graph.inputs);
        set_all(out, proto::Graph::output, graph.outputs);
        set_all(out, proto::Graph::value_info, graph.value_info);
        encode_mentions(out, MentionKind::Annotation, graph.mentions);
        set_tensors(out, proto::Graph::sparse_initializer, graph.initializers, true);
    }

    void encode(MessagePatch& out, const edit::Function& function) {
        out.set_text(proto::Function::name, function.name);
        set_names(out, proto::Function::input, function.body.inputs);
        set_names(out, proto::Function::output, function.body.outputs);
        set_all(out, proto::Function::node, function.body.nodes);
        set_all(out, proto::Function::opset_import, function.opsets);
        out.set_text(proto::Function::domain, function.domain);
        set_all(out, proto::Function::attribute_proto, function.attribute_defaults);
        set_all(out, proto::Function::value_info, function.body.value_info);
    }

    void encode(MessagePatch& out, const edit::Document& document) {
        out.set_integer(proto::Model::ir_version, ir_version_for(document));
        out.set_text(proto::Model::producer_name, document.producer_name);
        out.set_text(proto::Model::producer_version, document.producer_version);
        out.set_text(proto::Model::doc_string, document.doc_string);
        out.drop(proto::Model::graph);
        add(out, proto::Model::graph, document.graph);
        set_all(out, proto::Model::opset_import, document.opsets);
        set_all(out, proto::Model::metadata_props, document.metadata);
        encode_mentions(out, MentionKind::Training, document.graph.mentions);
        set_all(out, proto::Model::functions, document.functions);
    }

    /// IR version 3 wants every initializer among the inputs, which a new one should not have to be.
    static int64_t ir_version_for(const edit::Document& document) {
        const std::vector<edit::Initializer>& tensors = document.graph.initializers;
        return document.ir_version == 3 && std::any_of(tensors.begin(), tensors.end(), is_in_memory<>)
                   ? 4
                   : document.ir_version;
    }

    TensorEncoder<> tensors_;
    Rope model_;
};

}  // namespace onnxlite::detail
