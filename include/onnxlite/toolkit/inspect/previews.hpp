// Numbers, tensors and attributes as short lines of text, for listings and pictures.
#pragma once

#include "onnxlite/platform/number_text.hpp"
#include "onnxlite/toolkit/inspect/outliner.hpp"
#include "onnxlite/toolkit/inspect/stored_weights.hpp"
#include "onnxlite/toolkit/io/elements.hpp"
#include "onnxlite/toolkit/io/escape.hpp"

namespace onnxlite::detail {

/// A real number gets the fewest digits that read back exactly, whatever the locale.
template <class Number>
std::string shortest_digits(Number number) {
    char text[longest_number_text];
    return {text, write_number(text, number)};
}

/// Writes its separator before every item but the first.
class ListSeparator {
public:
    ONNXLITE_LAZY explicit ListSeparator(std::string_view separator = ", ") : separator_(separator) {}

    ONNXLITE_LAZY std::string_view next() { return std::exchange(current_, separator_); }

private:
    std::string_view separator_;
    std::string_view current_;
};

constexpr bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

/// At most about `limit` bytes, cut between characters.
ONNXLITE_LAZY std::string head_of_text(std::string_view text, size_t limit) {
    if (text.size() <= limit) {
        return std::string(text);
    }
    while (limit > 0 && continues_character(text[limit])) {
        --limit;
    }
    return std::string(text.substr(0, limit)) + "...";
}

/// The same for the end, which is what tells the names of nodes apart.
ONNXLITE_LAZY std::string tail_of_text(std::string_view text, size_t limit) {
    if (text.size() <= limit + 3) {
        return std::string(text);
    }
    text.remove_prefix(text.size() - limit);
    while (!text.empty() && continues_character(text[0])) {
        text.remove_prefix(1);
    }
    return "..." + std::string(text);
}

inline constexpr int64_t most_previewed_items = 8;

ONNXLITE_LAZY std::string preview_item(std::string_view text) {
    return '"' + head_of_text(text, 80) + '"';
}

inline std::string preview_item(std::integral auto number) {
    return shortest_digits(number);
}

ONNXLITE_LAZY std::string preview_item(float number) {
    return shortest_digits(number);
}

template <class Item>
std::string preview_items(const Repeated<Item>& items) {
    std::string text = "[";
    ListSeparator comma;
    int64_t count = 0;
    for (const Item item : items) {
        if (++count <= most_previewed_items) {
            text.append(comma.next()).append(preview_item(item));
        }
    }
    return text + (count > most_previewed_items ? ", ... " + shortest_digits(count) + " in all]" : "]");
}

ONNXLITE_LAZY std::string preview_element(const TensorView& tensor, size_t index) {
    switch (tensor.type()) {
        case DataType::String:
            return preview_item(tensor.as<std::string_view>()[index]);
        case DataType::Int64:
            return shortest_digits(tensor.as<int64_t>()[index]);
        case DataType::UInt64:
            return shortest_digits(tensor.as<uint64_t>()[index]);
        case DataType::Double:
            return shortest_digits(number_at(tensor, index));
        default:
            return is_real(tensor.type()) ? shortest_digits(static_cast<float>(number_at(tensor, index)))
                                          : shortest_digits(static_cast<int64_t>(number_at(tensor, index)));
    }
}

/// As in "1, -1". Empty for a tensor that is large or cannot be read.
ONNXLITE_LAZY std::string preview_elements(const Model& model, const StoredTensorView& stored) {
    const Shape shape = stored.shape();
    const bool is_complex = stored.data_type() == DataType::Complex64 || stored.data_type() == DataType::Complex128;
    if (!stored.is_present() || !shape.is_valid() || shape.count() > most_previewed_items || is_complex) {
        return {};
    }
    const Result<Tensor> tensor = model.load_tensor(stored);
    std::string text;
    ListSeparator comma;
    for (size_t index = 0; tensor && index < tensor->size(); ++index) {
        text.append(comma.next()).append(preview_element(tensor->view(), index));
    }
    return text;
}

ONNXLITE_LAZY std::string preview_sizes(const std::vector<Outline::Dimension>& shape, std::string_view separator) {
    std::string text;
    ListSeparator between(separator);
    for (const Outline::Dimension& dimension : shape) {
        const std::string symbol = dimension.symbol.empty() ? "?" : head_of_text(dimension.symbol, 24);
        text.append(between.next()).append(dimension.size >= 0 ? shortest_digits(dimension.size) : symbol);
    }
    return head_of_text(text, 200);
}

ONNXLITE_LAZY std::string preview_value(const Model& model, const Outline::Value& value) {
    std::string text = value.type_name.empty() ? "?" : head_of_text(value.type_name, 200);
    if (value.shape) {
        text += " [" + preview_sizes(*value.shape, ", ") + "]";
    }
    const std::string elements = preview_elements(model, value.weight);
    return elements.empty() ? text : text + " = {" + elements + "}";
}

ONNXLITE_LAZY std::string preview_stored(const Model& model, const StoredTensorView& tensor) {
    Outline::Value value{};
    set_outline_type(value, tensor.data_type(), tensor.shape());
    value.weight = tensor;
    return preview_value(model, value);
}

ONNXLITE_LAZY std::string preview_attribute(const Model& model, const AttributeView& attribute) {
    if (!attribute.ref_attr_name().empty()) {
        return "@" + head_of_text(attribute.ref_attr_name(), 80);
    }
    switch (attribute.type()) {
        case AttributeType::Float:
            return preview_item(attribute.f());
        case AttributeType::Int:
            return preview_item(attribute.i());
        case AttributeType::String:
            return preview_item(attribute.s());
        case AttributeType::Floats:
            return preview_items(attribute.floats());
        case AttributeType::Ints:
            return preview_items(attribute.ints());
        case AttributeType::Strings:
            return preview_items(attribute.strings());
        case AttributeType::Tensor:
            return preview_stored(model, attribute.t());
        case AttributeType::Graph:
            return "graph of " + shortest_digits(attribute.g().nodes().size()) + " node(s)";
        case AttributeType::Type:
            return name_of(attribute.tp());
        default:
            return std::string(name_of(attribute.type()));
    }
}

}  // namespace onnxlite::detail
