// The constructors and lookups of a document's parts.
#pragma once

#include "onnxlite/model/load_stored.hpp"
#include "onnxlite/toolkit/edit/origin.hpp"
#include "onnxlite/toolkit/edit/scopes.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY const std::string& name_at(const std::vector<std::string>& names, size_t index) {
    static const std::string left_out;
    return index < names.size() ? names[index] : left_out;
}

}  // namespace onnxlite::detail

namespace onnxlite::edit {

ONNXLITE_ONCE ValueInfo::ValueInfo(std::string value_name, DataType data_type)
    : name(std::move(value_name)), type(data_type) {}

ONNXLITE_ONCE ValueInfo::ValueInfo(std::string value_name, DataType data_type, std::vector<Dimension> dimensions)
    : name(std::move(value_name)), type(data_type), has_shape(true), shape(std::move(dimensions)) {}

ONNXLITE_ONCE Initializer::Initializer(std::string value_name, Tensor values)
    : name(std::move(value_name)), stored{.values = std::move(values)} {}

ONNXLITE_ONCE DataType Initializer::type() const {
    return detail::is_in_memory(*this) ? stored.values.type() : detail::stored_view(*this).data_type();
}

ONNXLITE_ONCE Shape Initializer::shape() const {
    if (stored.is_sparse) {
        return SparseTensorView(detail::Message(stored.source.bytes)).shape();
    }
    return detail::is_in_memory(*this) ? stored.values.shape() : detail::stored_view(*this).shape();
}

ONNXLITE_ONCE Result<Tensor> Initializer::load() const {
    if (detail::is_in_memory(*this)) {
        return stored.values;
    }
    if (const Result<void> unchanged = detail::check_unchanged(stored.source.origin->model()); !unchanged) {
        return unchanged.error();
    }
    if (stored.is_sparse) {
        return detail::load_sparse(detail::Message(stored.source.bytes), stored.source.origin->external());
    }
    return detail::load_stored(detail::stored_view(*this), stored.source.origin->external());
}

ONNXLITE_ONCE Attribute::Attribute(std::string key, AttributeType kind) : name(std::move(key)), type(kind) {}

ONNXLITE_ONCE Attribute::Attribute(std::string key, DataType value)
    : name(std::move(key)), type(AttributeType::Int), i(static_cast<int64_t>(value)) {}

ONNXLITE_ONCE Attribute::Attribute(std::string key, std::string_view value)
    : name(std::move(key)), type(AttributeType::String), s(value) {}

ONNXLITE_ONCE Attribute::Attribute(std::string key, std::initializer_list<int64_t> values)
    : name(std::move(key)), type(AttributeType::Ints), ints(values) {}

ONNXLITE_ONCE Attribute::Attribute(std::string key, std::vector<int64_t> values)
    : name(std::move(key)), type(AttributeType::Ints), ints(std::move(values)) {}

ONNXLITE_ONCE Attribute::Attribute(std::string key, std::vector<float> values)
    : name(std::move(key)), type(AttributeType::Floats), floats(std::move(values)) {}

ONNXLITE_ONCE Attribute::Attribute(std::string key, std::vector<std::string> values)
    : name(std::move(key)), type(AttributeType::Strings), strings(std::move(values)) {}

ONNXLITE_ONCE Attribute::Attribute(std::string key, Initializer tensor)
    : name(std::move(key)), type(tensor.stored.is_sparse ? AttributeType::SparseTensor : AttributeType::Tensor) {
    tensors.push_back(std::move(tensor));
}

ONNXLITE_ONCE Attribute::Attribute(std::string key, Graph graph) : name(std::move(key)), type(AttributeType::Graph) {
    graphs.push_back(std::move(graph));
}

ONNXLITE_ONCE bool Node::is(std::string_view standard_op_type) const {
    return op_type == standard_op_type && detail::canonical_domain(domain).empty();
}

ONNXLITE_ONCE const std::string& Node::input(size_t index) const {
    return detail::name_at(inputs, index);
}

ONNXLITE_ONCE const std::string& Node::output(size_t index) const {
    return detail::name_at(outputs, index);
}

ONNXLITE_ONCE const Attribute* Node::attribute(std::string_view attribute_name) const {
    return detail::find_named(attributes, attribute_name);
}

ONNXLITE_ONCE Attribute* Node::attribute(std::string_view attribute_name) {
    return detail::find_named(attributes, attribute_name);
}

ONNXLITE_ONCE int64_t Node::integer(std::string_view attribute_name, int64_t fallback) const {
    const Attribute* found = attribute(attribute_name);
    return found != nullptr ? found->i : fallback;
}

ONNXLITE_ONCE float Node::real(std::string_view attribute_name, float fallback) const {
    const Attribute* found = attribute(attribute_name);
    return found != nullptr ? found->f : fallback;
}

ONNXLITE_ONCE std::string_view Node::text(std::string_view attribute_name, std::string_view fallback) const {
    const Attribute* found = attribute(attribute_name);
    return found != nullptr ? found->s : fallback;
}

ONNXLITE_ONCE void Node::set(Attribute value) {
    Attribute* found = attribute(value.name);
    (found != nullptr ? *found : attributes.emplace_back()) = std::move(value);
}

ONNXLITE_ONCE void Node::unset(std::string_view attribute_name) {
    detail::keep_if(attributes, [&](const Attribute& candidate) { return candidate.name != attribute_name; });
}

ONNXLITE_ONCE Node* Graph::node(std::string_view node_name) {
    return node_name.empty() ? nullptr : detail::find_named(nodes, node_name);
}

ONNXLITE_ONCE Node* Graph::producer(std::string_view value) {
    for (Node& candidate : nodes) {
        for (const std::string& output : candidate.outputs) {
            if (output == value && !value.empty()) {
                return &candidate;
            }
        }
    }
    return nullptr;
}

ONNXLITE_ONCE Initializer* Graph::initializer(std::string_view value) {
    return detail::find_named(initializers, value);
}

}  // namespace onnxlite::edit
