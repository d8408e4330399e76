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

Json value_json(const ol::Outline::Value& value) {
    Json shape;
    if (value.shape) {
        shape = Json::array();
        for (const ol::Outline::Dimension& dimension : *value.shape) {
            shape.push_back(dimension.size >= 0 ? Json(dimension.size) : text_or_null(dimension.symbol));
        }
    }
    return {{"name", value.name}, {"type", text_or_null(value.type_name)}, {"shape", std::move(shape)}};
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

Json layers_json(const ol::Outline& outline, const ol::Workload* workload) {
    Json items = Json::array();
    for (const Layer& layer : all_layers(outline, workload)) {
        const ol::Outline::Node& node = node_at(outline, layer.node);
        Json outputs = Json::array();
        for (const int output : node.outputs) {
            if (output >= 0) {
                outputs.push_back(value_json(value_at(outline, output)));
            }
        }
        items.push_back({
            {"name", node.view.name()},
            {"op_type", full_operator_name(node.view.domain(), node.view.op_type())},
            {"depth", layer.depth},
            {"outputs", std::move(outputs)},
            {"parameters", node.parameters},
            {"multiply_adds", workload != nullptr ? json_count(layer.multiply_adds) : Json()},
        });
    }
    return items;
}

}  // namespace cli
