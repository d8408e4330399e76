// A model's local functions, and bounds on what calling them makes: a few lines that call one another can stand for
// more nodes than any memory holds.
#pragma once

#include "onnxlite/core/limits.hpp"
#include "onnxlite/core/nearest.hpp"
#include "onnxlite/graph/graph.hpp"
#include "onnxlite/model/model_view.hpp"

namespace onnxlite::detail {

/// A function is identified by its domain, its name and its overload.
constexpr uint64_t function_key(const auto& view, std::string_view name) {
    return hash_text(view.overload(), hash_text(":", op_kind(canonical_domain(view.domain()), name)));
}

/// A call's attributes or a function's defaults, which every node of the function may refer to.
class AttributeIndex {
public:
    ONNXLITE_COLD constexpr void add(const AttributeView& attribute) {
        names_.insert(attribute.name(), static_cast<int>(attributes_.size()));
        attributes_.push_back(attribute);
    }

    /// Null if there is none.
    constexpr const AttributeView* find(std::string_view name) const {
        const int index = names_.find(name);
        return index == NameMap::absent ? nullptr : &attributes_[index];
    }

private:
    NameMap names_;
    Vector<AttributeView> attributes_;
};

struct LocalFunction {
    FunctionView view;
    AttributeIndex defaults = {};
    NameMap undefaulted = {};     ///< The attributes that it declares without a default.
    int64_t expanded_nodes = -1;  ///< -1 until they are counted.
    bool was_called = false;
    bool is_recursive = false;

    constexpr bool declares(std::string_view attribute) const {
        return defaults.find(attribute) != nullptr || undefaulted.find(attribute) != NameMap::absent;
    }

    /// The nearest attribute that a call leaves out.
    ONNXLITE_COLD constexpr Suggestion suggest(std::string_view mistyped, const AttributeIndex& given) const {
        Suggestion suggestion(mistyped);
        for (const std::string_view name : view.attribute_names()) {
            suggestion.offer(given.find(name) == nullptr ? name : std::string_view());
        }
        for (const AttributeView fallback : view.attribute_defaults()) {
            suggestion.offer(given.find(fallback.name()) == nullptr ? fallback.name() : std::string_view());
        }
        return suggestion;
    }
};

class FunctionTable {
public:
    constexpr explicit FunctionTable(const Limits& limits) : limits_(limits) {}

    ONNXLITE_COLD constexpr void add(const FunctionView& view) {
        const std::string_view name = view.name();
        names_.insert(name, function_key(view, name), static_cast<int>(functions_.size()));
        functions_.push_back({view});
        for (const std::string_view attribute : view.attribute_names()) {
            functions_.back().undefaulted.insert(attribute, 0);
        }
        for (const AttributeView fallback : view.attribute_defaults()) {
            if (fallback.ref_attr_name().empty()) {
                functions_.back().defaults.add(fallback);
            }
        }
    }

    constexpr bool empty() const { return functions_.empty(); }

    /// Null if the node calls none.
    ONNXLITE_COLD constexpr LocalFunction* called_by(const NodeView& node) {
        const std::string_view name = node.op_type();
        const int index = names_.find(name, function_key(node, name));
        return index == NameMap::absent ? nullptr : &functions_[index];
    }

    /// At least how many nodes the list stands for. It visits each function once, and stops past the limit.
    ONNXLITE_COLD constexpr int64_t count_nodes(const Repeated<NodeView>& nodes, int depth = 0) {
        int64_t count = 0;
        for (const NodeView node : nodes) {
            if (depth > limits_.max_nesting || count > limits_.max_nodes) {
                break;
            }
            count += 1 + count_inside(node, depth + 1);
        }
        return count;
    }

    /// Few nodes can still be large ones, so the bytes of the file that calls read again have a budget too.
    constexpr bool repeat(const Message& message, const Graph& graph) {
        Message::Fields fields(message);
        for (Field field; fields.next(field);) {
            repeated_bytes_ += 2 + (field.type == WireType::Length ? static_cast<int64_t>(field.value) : 0);
        }
        return repeated_bytes_ + int64_t{graph.values.size() + graph.blocks.size()} * bytes_per_value <= budget();
    }

    /// An attribute is much larger once it is decoded.
    constexpr void note_decoded(const Attribute& attribute) {
        const size_t items = attribute.ints.size() + 2 * attribute.strings.size();
        repeated_bytes_ += bytes_per_value + static_cast<int64_t>(8 * items);
    }

    constexpr int64_t budget() const { return (int64_t{limits_.max_nodes} + 1024) * bytes_per_node; }

private:
    static constexpr int64_t bytes_per_node = 256;
    static constexpr int64_t bytes_per_value = 128;

    ONNXLITE_COLD constexpr int64_t count_inside(const NodeView& node, int depth) {
        if (LocalFunction* function = called_by(node)) {
            if (function->expanded_nodes < 0) {
                function->expanded_nodes = 0;  // For a call from inside itself, which the import refuses.
                function->expanded_nodes = count_nodes(function->view.nodes(), depth);
            }
            return function->expanded_nodes;
        }
        int64_t count = 0;
        for (const AttributeView attribute : node.attributes()) {
            if (attribute.type() == AttributeType::Graph && count <= limits_.max_nodes) {
                count += count_nodes(attribute.g().nodes(), depth);
            }
        }
        return count;
    }

    Limits limits_;
    Vector<LocalFunction> functions_;
    NameMap names_;
    int64_t repeated_bytes_ = 0;
};

}  // namespace onnxlite::detail
