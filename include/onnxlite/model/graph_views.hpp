// Views of graphs, their nodes and their attributes.
#pragma once

#include "onnxlite/model/tensor_views.hpp"

namespace onnxlite {

/// The numbers are those of ONNX.
enum class AttributeType : uint8_t {
    Undefined = 0,
    Float = 1,
    Int = 2,
    String = 3,
    Tensor = 4,
    Graph = 5,
    Floats = 6,
    Ints = 7,
    Strings = 8,
    Tensors = 9,
    Graphs = 10,
    SparseTensor = 11,
    SparseTensors = 12,
    Type = 13,
    Types = 14,
};

constexpr std::string_view name_of(AttributeType type) {
    constexpr const char* names[] = {"undefined",      "float", "int",     "string",  "tensor", "graph",
                                     "floats",         "ints",  "strings", "tensors", "graphs", "sparse_tensor",
                                     "sparse_tensors", "type",  "types"};
    return names[static_cast<int>(type)];
}

class GraphView;

class AttributeView : public detail::MessageView {
    using Proto = detail::proto::Attribute;

public:
    using MessageView::MessageView;

    constexpr std::string_view name() const { return message_.text(Proto::name); }
    constexpr std::string_view doc_string() const { return message_.text(Proto::doc_string); }

    /// Inside a function: the attribute of the call that supplies the value.
    constexpr std::string_view ref_attr_name() const { return message_.text(Proto::ref_attr_name); }

    /// Early exporters left the type out; it then follows from the field that is set.
    ONNXLITE_COLD constexpr AttributeType type() const {
        const int64_t declared = message_.integer(Proto::type);
        if (declared > 0 && declared <= static_cast<int>(AttributeType::Types)) {
            return static_cast<AttributeType>(declared);
        }
        detail::Message::Fields fields(message_);
        for (detail::Field field; fields.next(field);) {
            if (type_held_by(field.number) != AttributeType::Undefined) {
                return type_held_by(field.number);
            }
        }
        return AttributeType::Undefined;
    }

    constexpr float f() const { return message_.real(Proto::f); }
    constexpr int64_t i() const { return message_.integer(Proto::i); }
    constexpr std::string_view s() const { return message_.text(Proto::s); }
    constexpr StoredTensorView t() const { return StoredTensorView(message_.child(Proto::t)); }
    constexpr GraphView g() const;
    constexpr SparseTensorView sparse_tensor() const { return SparseTensorView(message_.child(Proto::sparse_tensor)); }
    ONNXLITE_COLD constexpr TypeView tp() const { return TypeView(message_.child(Proto::tp)); }

    constexpr detail::Repeated<float> floats() const { return {message_, Proto::floats}; }
    constexpr detail::Repeated<int64_t> ints() const { return {message_, Proto::ints}; }
    constexpr detail::Repeated<std::string_view> strings() const { return {message_, Proto::strings}; }
    constexpr detail::Repeated<StoredTensorView> tensors() const { return {message_, Proto::tensors}; }
    constexpr detail::Repeated<GraphView> graphs() const { return {message_, Proto::graphs}; }
    constexpr detail::Repeated<SparseTensorView> sparse_tensors() const { return {message_, Proto::sparse_tensors}; }
    constexpr detail::Repeated<TypeView> type_protos() const { return {message_, Proto::type_protos}; }

private:
    static constexpr AttributeType type_held_by(uint32_t number) {
        // Fields f to graphs are numbered in the order of their types.
        if (number >= Proto::f && number <= Proto::graphs) {
            return static_cast<AttributeType>(number - 1);
        }
        switch (number) {
            case Proto::tp:
                return AttributeType::Type;
            case Proto::type_protos:
                return AttributeType::Types;
            case Proto::sparse_tensor:
                return AttributeType::SparseTensor;
            case Proto::sparse_tensors:
                return AttributeType::SparseTensors;
            default:
                return AttributeType::Undefined;
        }
    }
};

class NodeView : public detail::MessageView {
    using Proto = detail::proto::Node;

public:
    using MessageView::MessageView;

    constexpr std::string_view name() const { return message_.text(Proto::name); }
    constexpr std::string_view op_type() const { return message_.text(Proto::op_type); }
    constexpr std::string_view domain() const { return message_.text(Proto::domain); }
    constexpr std::string_view overload() const { return message_.text(Proto::overload); }
    constexpr std::string_view doc_string() const { return message_.text(Proto::doc_string); }

    /// An empty name stands for an optional input or output that is left out.
    constexpr detail::Repeated<std::string_view> inputs() const { return {message_, Proto::input}; }
    constexpr detail::Repeated<std::string_view> outputs() const { return {message_, Proto::output}; }
    constexpr detail::Repeated<AttributeView> attributes() const { return {message_, Proto::attribute}; }
    constexpr detail::Repeated<EntryView> metadata() const { return {message_, Proto::metadata_props}; }

    /// Not `is_present()` if the node has no such attribute.
    constexpr AttributeView attribute(std::string_view attribute_name) const {
        for (const AttributeView candidate : attributes()) {
            if (candidate.name() == attribute_name) {
                return candidate;
            }
        }
        return {};
    }
};

class GraphView : public detail::MessageView {
    using Proto = detail::proto::Graph;

public:
    using MessageView::MessageView;

    constexpr std::string_view name() const { return message_.text(Proto::name); }
    constexpr std::string_view doc_string() const { return message_.text(Proto::doc_string); }
    constexpr detail::Repeated<NodeView> nodes() const { return {message_, Proto::node}; }
    constexpr detail::Repeated<ValueInfoView> inputs() const { return {message_, Proto::input}; }
    constexpr detail::Repeated<ValueInfoView> outputs() const { return {message_, Proto::output}; }
    constexpr detail::Repeated<ValueInfoView> value_info() const { return {message_, Proto::value_info}; }
    constexpr detail::Repeated<StoredTensorView> initializers() const { return {message_, Proto::initializer}; }
    constexpr detail::Repeated<EntryView> metadata() const { return {message_, Proto::metadata_props}; }

    constexpr detail::Repeated<SparseTensorView> sparse_initializers() const {
        return {message_, Proto::sparse_initializer};
    }

    /// Not `is_present()` if the graph has no such initializer.
    constexpr StoredTensorView initializer(std::string_view initializer_name) const {
        StoredTensorView last;
        for (const StoredTensorView candidate : initializers()) {
            if (candidate.name() == initializer_name) {
                last = candidate;
            }
        }
        return last;
    }
};

constexpr GraphView AttributeView::g() const {
    return GraphView(message_.child(Proto::g));
}

}  // namespace onnxlite
