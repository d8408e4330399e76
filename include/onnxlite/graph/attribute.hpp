// The decoded attributes of a node.
#pragma once

#include "onnxlite/core/name_map.hpp"
#include "onnxlite/model/graph_views.hpp"

namespace onnxlite {
namespace detail {

// Indices into a Graph.
using ValueId = int;
using NodeId = int;
using BlockId = int;

inline constexpr int none = -1;

}  // namespace detail

/// The member that `type` names holds the value. Text is borrowed.
struct Attribute {
    std::string_view name;
    AttributeType type = AttributeType::Undefined;
    int64_t i = 0;
    float f = 0;
    std::string_view s;
    detail::Vector<int64_t> ints;
    detail::Vector<float> floats;
    detail::Vector<std::string_view> strings;
    detail::ValueId tensor = detail::none;  ///< A constant of the graph, for a dense or a sparse tensor.
    detail::BlockId graph = detail::none;
    TypeView tp;

    constexpr Attribute() = default;

    ONNXLITE_COLD constexpr Attribute(std::string_view key, std::integral auto value)
        : name(key), type(AttributeType::Int), i(static_cast<int64_t>(value)) {}

    ONNXLITE_COLD constexpr Attribute(std::string_view key, std::floating_point auto value)
        : name(key), type(AttributeType::Float), f(static_cast<float>(value)) {}

    ONNXLITE_COLD constexpr Attribute(std::string_view key, std::same_as<DataType> auto value)
        : name(key), type(AttributeType::Int), i(static_cast<int64_t>(value)) {}

    ONNXLITE_COLD constexpr Attribute(std::string_view key, std::string_view value)
        : name(key), type(AttributeType::String), s(value) {}

    ONNXLITE_COLD constexpr Attribute(std::string_view key, std::initializer_list<int64_t> values)
        : name(key), type(AttributeType::Ints), ints(values) {}

    /// From a container of integers or of floats.
    template <class Numbers>
        requires(std::is_arithmetic_v<typename Numbers::value_type> && sizeof(typename Numbers::value_type) > 1)
    ONNXLITE_COLD constexpr Attribute(std::string_view key, const Numbers& values) : name(key) {
        constexpr bool is_integral = std::integral<typename Numbers::value_type>;
        type = is_integral ? AttributeType::Ints : AttributeType::Floats;
        for (const auto value : values) {
            if constexpr (is_integral) {
                ints.push_back(static_cast<int64_t>(value));
            } else {
                floats.push_back(static_cast<float>(value));
            }
        }
    }
};

/// The schema has been checked, so an attribute that it lists has the type that it gives.
class Attributes : public detail::Vector<Attribute> {
    template <class T>
    constexpr std::span<const T> list(std::string_view name, detail::Vector<T> Attribute::* member) const {
        const Attribute* attribute = find(name);
        if (attribute == nullptr) {
            return {};
        }
        return {(attribute->*member).data(), (attribute->*member).size()};
    }

public:
    using Vector::Vector;

    ONNXLITE_NOINLINE constexpr const Attribute* find(std::string_view name) const {
        for (const Attribute& attribute : *this) {
            if (detail::same_text(attribute.name, name)) {
                return &attribute;
            }
        }
        return nullptr;
    }

    constexpr bool has(std::string_view name) const { return find(name) != nullptr; }

    constexpr int64_t integer(std::string_view name, int64_t fallback = 0) const {
        const Attribute* attribute = find(name);
        return attribute != nullptr ? attribute->i : fallback;
    }

    constexpr bool flag(std::string_view name, bool fallback = false) const {
        return integer(name, fallback ? 1 : 0) != 0;
    }

    constexpr float real(std::string_view name, float fallback = 0) const {
        const Attribute* attribute = find(name);
        return attribute != nullptr ? attribute->f : fallback;
    }

    constexpr std::string_view text(std::string_view name, std::string_view fallback = {}) const {
        const Attribute* attribute = find(name);
        return attribute != nullptr ? attribute->s : fallback;
    }

    /// `none` if the attribute is absent or holds something else.
    constexpr detail::BlockId subgraph(std::string_view name) const {
        const Attribute* attribute = find(name);
        return attribute != nullptr ? attribute->graph : detail::none;
    }

    // The lists are empty for an absent attribute.
    constexpr std::span<const int64_t> ints(std::string_view name) const { return list(name, &Attribute::ints); }
    constexpr std::span<const float> reals(std::string_view name) const { return list(name, &Attribute::floats); }

    constexpr std::span<const std::string_view> texts(std::string_view name) const {
        return list(name, &Attribute::strings);
    }

    /// Adds the attribute, or replaces the one of that name.
    ONNXLITE_COLD constexpr void set(const Attribute& attribute) {
        if (const Attribute* existing = find(attribute.name)) {
            (*this)[existing - data()] = attribute;
        } else {
            push_back(attribute);
        }
    }
};

namespace detail {

/// Everything but the name, a tensor and a subgraph, which need the graph.
ONNXLITE_COLD constexpr Attribute decode_attribute(const AttributeView& view) {
    const auto copy = [](const auto& items, auto& list) {
        for (const auto item : items) {
            list.push_back(item);
        }
    };
    Attribute attribute;
    attribute.type = view.type();
    switch (attribute.type) {
        case AttributeType::Int:
            attribute.i = view.i();
            break;
        case AttributeType::Float:
            attribute.f = view.f();
            break;
        case AttributeType::String:
            attribute.s = view.s();
            break;
        case AttributeType::Ints:
            copy(view.ints(), attribute.ints);
            break;
        case AttributeType::Floats:
            copy(view.floats(), attribute.floats);
            break;
        case AttributeType::Strings:
            copy(view.strings(), attribute.strings);
            break;
        case AttributeType::Type:
            attribute.tp = view.tp();
            break;
        default:
            break;
    }
    return attribute;
}

}  // namespace detail
}  // namespace onnxlite
