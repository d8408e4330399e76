// Makes small tensors, and reads what is known of shapes.
#pragma once

#include <algorithm>
#include <cmath>

#include "onnxlite/graph/tensor_info.hpp"
#include "onnxlite/toolkit/edit/graph.hpp"

namespace onnxlite::detail {

template <class Element>
Tensor tensor_of(const std::vector<Element>& elements, const Shape& shape) {
    return Tensor::copy_of({elements, shape}).value();
}

/// `element(index)` gives the bits of each element. The type is a number or bool.
Tensor tensor_from_bits(DataType type, const Shape& shape, const auto& element) {
    Tensor tensor = Tensor::zeros(type, shape).value();
    for (size_t index = 0; index < tensor.size(); ++index) {
        const uint64_t bits = element(index);
        std::memcpy(static_cast<char*>(tensor.mutable_data()) + index * element_size(type), &bits, element_size(type));
    }
    return tensor;
}

/// Strings and complex numbers can only be empty or 0.
ONNXLITE_LAZY Tensor filled_tensor(DataType type, const Shape& shape, double value) {
    if (value == 0 || !(is_real(type) || is_integer(type) || type == DataType::Bool)) {
        return Tensor::zeros(type, shape).value();
    }
    const double whole = std::abs(value) < 9e18 ? value : 0;
    const uint64_t bits =
        is_real(type) ? bits_of_real(type, value) : static_cast<uint64_t>(static_cast<int64_t>(whole));
    return tensor_from_bits(type, shape, [&](size_t) { return bits; });
}

/// What a Constant node gives, whichever attribute holds it.
ONNXLITE_LAZY std::optional<edit::Initializer> tensor_of_constant(const edit::Node& node) {
    if (node.attributes.size() != 1) {
        return std::nullopt;
    }
    const edit::Attribute& value = node.attributes[0];
    const std::vector<std::string_view> texts(value.strings.begin(), value.strings.end());
    switch (value.type) {
        case AttributeType::Int:
            return edit::Initializer({}, tensor_of<int64_t>({value.i}, {}));
        case AttributeType::Float:
            return edit::Initializer({}, tensor_of<float>({value.f}, {}));
        case AttributeType::String:
            return edit::Initializer({}, tensor_of<std::string_view>({value.s}, {}));
        case AttributeType::Ints:
            return edit::Initializer({}, tensor_of(value.ints, {value.ints.size()}));
        case AttributeType::Floats:
            return edit::Initializer({}, tensor_of(value.floats, {value.floats.size()}));
        case AttributeType::Strings:
            return edit::Initializer({}, tensor_of(texts, {texts.size()}));
        default:
            return value.tensors.empty() ? std::nullopt : std::optional(value.tensors[0]);
    }
}

// Each of these is -1 if it is not known.

ONNXLITE_LAZY int64_t known_rank(const TensorInfo& info) {
    return info.ranked && !is_container(info.type) ? info.rank() : -1;
}

ONNXLITE_LAZY int64_t known_size(const TensorInfo& info, int64_t axis) {
    const int64_t rank = known_rank(info);
    const Dim size = axis >= -rank && axis < rank ? info.dims[axis < 0 ? axis + rank : axis] : Dim::unknown();
    return size.is_known() ? size.value() : -1;
}

ONNXLITE_LAZY int64_t known_count(const TensorInfo& info) {
    return known_rank(info) >= 0 && info.count().is_known() ? info.count().value() : -1;
}

/// On every run.
ONNXLITE_LAZY bool are_shaped_alike(const TensorInfo& a, const TensorInfo& b) {
    return a.ranked && b.ranked && a.dims == b.dims;
}

ONNXLITE_LAZY Tensor known_elements(const TensorInfo& info) {
    Tensor tensor = Tensor::zeros(info.type, info.shape()).value();
    const size_t size = element_size(info.type);
    for (size_t i = 0; i < info.values.size(); ++i) {
        store_little_endian(static_cast<unsigned char*>(tensor.mutable_data()) + i * size,
                            bits_of_carried(info.type, info.values[i]), size);
    }
    return tensor;
}

}  // namespace onnxlite::detail
