// Says which nodes run on a device, and why the others do not.
#pragma once

#include <map>

#include "devices.hpp"
#include "json.hpp"
#include "text.hpp"

namespace cli {

inline Json placement_json(std::span<const ol::NodePlacement> placement) {
    Json nodes = Json::array();
    for (const ol::NodePlacement& node : placement) {
        nodes.push_back({{"name", node.node},
                         {"index", node.node_index},
                         {"op_type", node.op_type},
                         {"place", place_name(node.place)},
                         {"reason", text_or_null(node.reason)}});
    }
    return nodes;
}

/// A row for each operator and reason, with the first of its nodes.
inline void print_placement(const ol::Device& device, std::span<const ol::NodePlacement> placement) {
    std::map<ol::Place, size_t> counts;
    size_t shape_arithmetic = 0;
    std::map<std::pair<std::string_view, std::string_view>, std::vector<const ol::NodePlacement*>> groups;
    for (const ol::NodePlacement& node : placement) {
        ++(node.is_shape_arithmetic ? shape_arithmetic : counts[node.place]);
        if (node.place == ol::Place::Cpu && !node.is_shape_arithmetic) {
            groups[{node.reason, node.op_type}].push_back(&node);
        }
    }
    print_line(paint(Style::Heading, "On " + std::string(device.name()) + ", after fusion:"));
    print_line("  " + counted(counts[ol::Place::Device], "node") + " on the device, with " +
               counted(counts[ol::Place::Transfer], "transfer"));
    print_line("  " + counted(shape_arithmetic, "node") + " of arithmetic on shapes");
    print_line("  " + counted(counts[ol::Place::Cpu], "node") + " on the CPU");
    for (const auto& [key, nodes] : groups) {
        const ol::NodePlacement& first = *nodes[0];
        const std::string name =
            first.node.empty() ? "#" + std::to_string(first.node_index) : join({"'", first.node, "'"}, "");
        const std::string rest = nodes.size() > 1 ? " and " + counted(nodes.size() - 1, "other") : "";
        print_line(ol::escape_for_terminal(join({"    ", first.op_type, " ", name, rest, ": ", first.reason}, "")));
    }
    print_line("");
}

}  // namespace cli
