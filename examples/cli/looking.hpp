// What the commands that look at a model share.
#pragma once

#include "opening.hpp"
#include "running.hpp"
#include "text.hpp"

namespace cli {

/// The outline for the shapes that --shape gives.
inline ol::Outline read_outline(const ol::Model& model, const Arguments& arguments, bool free_sizes_are_one = false) {
    const std::map<std::string, ol::Shape> given = read_shapes(model, arguments);
    ol::OutlineOptions options{.free_sizes_are_one = free_sizes_are_one};
    for (const auto& [name, shape] : given) {
        options.shapes.push_back({name, shape});
    }
    return ol::outline_of(model, options).value();
}

inline const ol::Outline::Node& node_at(const ol::Outline& outline, int index) {
    return outline.nodes[static_cast<size_t>(index)];
}

inline const ol::Outline::Value& value_at(const ol::Outline& outline, int index) {
    return outline.values[static_cast<size_t>(index)];
}

inline const ol::Outline::Graph& graph_at(const ol::Outline& outline, int index) {
    return outline.graphs[static_cast<size_t>(index)];
}

inline std::string full_operator_name(std::string_view domain, std::string_view op_type) {
    return join({domain, op_type}, domain.empty() ? "" : ".");
}

/// A node that has no name goes by that of its first output.
inline std::string_view node_label(const ol::Outline::Node& node) {
    return node.view.name().empty() ? node.view.outputs()[0] : node.view.name();
}

}  // namespace cli
