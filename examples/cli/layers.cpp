// The table of layers that `info` shows.
#include "layers.hpp"

namespace cli {
namespace {

struct Layer {
    int node = 0;
    size_t depth = 0;
    double multiply_adds = 0;
};

/// In the file's order, with each subgraph after its node. A Constant counts among the parameters of its reader.
void list_layers(const ol::Outline& outline, const ol::Workload* workload, int graph, size_t depth,
                 std::vector<Layer>& layers) {
    for (const int id : graph_at(outline, graph).nodes) {
        const ol::Outline::Node& node = node_at(outline, id);
        if (node.view.op_type() != "Constant") {
            layers.push_back(
                {id, depth, workload != nullptr ? workload->node_multiply_adds[static_cast<size_t>(id)] : 0});
        }
        for (const int subgraph : node.subgraphs) {
            list_layers(outline, workload, subgraph, depth + 1, layers);
        }
    }
}

std::vector<Layer> all_layers(const ol::Outline& outline, const ol::Workload* workload) {
    std::vector<Layer> layers;
    list_layers(outline, workload, 0, 0, layers);
    return layers;
}

std::string outputs_text(const ol::Outline& outline, const ol::Outline::Node& node) {
    constexpr size_t most_shown = 3;
    std::vector<std::string> parts;
    for (const int output : node.outputs) {
        if (output >= 0 && parts.size() <= most_shown) {
            parts.push_back(parts.size() < most_shown ? ol::preview_of(outline, value_at(outline, output)) : "...");
        }
    }
    return join(parts, ", ");
}

std::string shape_json(const ol::Outline::Value& value) {
    if (!value.shape) {
        return "null";
    }
    std::vector<std::string> sizes;
    for (const ol::Outline::Dimension& dimension : *value.shape) {
        const std::string free = dimension.symbol.empty() ? "null" : ol::quote_for_json(dimension.symbol);
        sizes.push_back(dimension.size >= 0 ? std::to_string(dimension.size) : free);
    }
    return join({"[", join(sizes, ", "), "]"}, "");
}

}  // namespace

void print_layers(const ol::Outline& outline, const ol::Workload* workload) {
    Table table("rr");
    table.add({"parameters", "multiply-adds", "operator", "output", "node"}, Style::Faint);
    for (const Layer& layer : all_layers(outline, workload)) {
        const ol::Outline::Node& node = node_at(outline, layer.node);
        table.add({node.parameters > 0 ? with_commas(node.parameters) : "",
                   layer.multiply_adds > 0 ? count_text(layer.multiply_adds) : "",
                   std::string(2 * layer.depth, ' ') + shortened(node.view.op_type()), outputs_text(outline, node),
                   shortened(node_label(node))});
    }
    table.print();
}

std::vector<std::string> layers_json(const ol::Outline& outline, const ol::Workload* workload) {
    std::vector<std::string> items;
    for (const Layer& layer : all_layers(outline, workload)) {
        const ol::Outline::Node& node = node_at(outline, layer.node);
        std::vector<std::string> outputs;
        for (const int output : node.outputs) {
            if (output >= 0) {
                const ol::Outline::Value& value = value_at(outline, output);
                JsonObject item;
                item.string("name", value.name)
                    .raw("type", value.type_name.empty() ? "null" : ol::quote_for_json(value.type_name));
                outputs.push_back(item.raw("shape", shape_json(value)).text());
            }
        }
        JsonObject item;
        item.string("name", node.view.name())
            .string("op_type", full_operator_name(node.view.domain(), node.view.op_type()))
            .integer("depth", static_cast<int64_t>(layer.depth))
            .list("outputs", outputs)
            .integer("parameters", node.parameters)
            .raw("multiply_adds", workload != nullptr ? with_digits(layer.multiply_adds, 17) : "null");
        items.push_back(item.text());
    }
    return items;
}

}  // namespace cli
