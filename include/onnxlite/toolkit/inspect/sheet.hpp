// Sheet: one graph as boxes and wires, which both kinds of drawing show.
#pragma once

#include "onnxlite/toolkit/inspect/families.hpp"
#include "onnxlite/toolkit/inspect/previews.hpp"

namespace onnxlite::detail {

struct SheetBox {
    /// `Elsewhere` stands for a value that is computed, or read, in another place.
    enum Kind : uint8_t { Operator, Input, Output, Elsewhere };

    Kind kind = Operator;
    int subject = none;  ///< The node of an operator, or else the value.
    int rank = 0;        ///< Its row.
};

/// A value on its way from one box to all that read it.
struct SheetWire {
    int value = none;
    int from = none;
    std::vector<int> to = {};
};

struct Sheet {
    std::vector<SheetBox> boxes;
    std::vector<SheetWire> wires;
    std::vector<int> captures;  ///< The values of enclosing graphs that it reads.

    ONNXLITE_LAZY int add_box(const SheetBox& box) {
        boxes.push_back(box);
        return last_index_of(boxes);
    }
};

/// It is written into the boxes of the nodes that read it.
ONNXLITE_LAZY bool is_folded_value(const Outline& outline, int id) {
    const Outline::Value& value = item_at(outline.values, id);
    return value.is_weight() ||
           (value.producer != none && is_constant_node(item_at(outline.nodes, value.producer).view));
}

ONNXLITE_LAZY
class SheetMaker {
public:
    explicit SheetMaker(const Outline& outline)
        : outline_(outline), sheets_(outline.graphs.size()), wire_of_value_(outline.values.size(), none) {}

    /// One for each graph. A subgraph is made before the graph around it, which needs its captures.
    std::vector<Sheet> make() {
        for (graph_ = last_index_of(sheets_); graph_ >= 0; --graph_) {
            fill(item_at(outline_.graphs, graph_));
        }
        return std::move(sheets_);
    }

private:
    Sheet& sheet() { return item_at(sheets_, graph_); }

    void fill(const Outline::Graph& graph) {
        for (const int value : graph.inputs) {
            add_wire(value, sheet().add_box({SheetBox::Input, value}));
        }
        for (const int node : graph.nodes) {
            add_operator(node);
        }
        for (int box = static_cast<int>(graph.inputs.size()), end = last_index_of(sheet().boxes); box <= end; ++box) {
            connect_operator(box);
        }
        for (const int value : graph.outputs) {
            connect(value, sheet().add_box({SheetBox::Output, value}));
        }
        for (const SheetWire& wire : sheet().wires) {
            item_at(wire_of_value_, wire.value) = none;
        }
        std::erase_if(sheet().wires, [](const SheetWire& wire) { return wire.to.empty(); });
    }

    void add_operator(int id) {
        const Outline::Node& node = item_at(outline_.nodes, id);
        if (is_constant_node(node.view) && node.subgraphs.empty()) {
            return;
        }
        const int box = sheet().add_box({SheetBox::Operator, id});
        for (const int value : node.outputs) {
            if (value != none) {
                add_wire(value, box);
            }
        }
    }

    void connect_operator(int box) {
        const Outline::Node& node = item_at(outline_.nodes, item_at(sheet().boxes, box).subject);
        for (const int value : node.inputs) {
            if (value != none && !is_folded_value(outline_, value)) {
                connect(value, box);
            }
        }
        for (const int subgraph : node.subgraphs) {
            for (const int value : item_at(sheets_, subgraph).captures) {
                connect(value, box);
            }
        }
    }

    void add_wire(int value, int box) {
        sheet().wires.push_back({value, box});
        item_at(wire_of_value_, value) = last_index_of(sheet().wires);
    }

    void connect(int value, int box) {
        if (item_at(wire_of_value_, value) == none) {
            add_wire(value, sheet().add_box({SheetBox::Elsewhere, value}));
            if (item_at(outline_.values, value).graph != graph_ && !is_folded_value(outline_, value)) {
                sheet().captures.push_back(value);
            }
        }
        std::vector<int>& to = item_at(sheet().wires, item_at(wire_of_value_, value)).to;
        if (to.empty() || to.back() != box) {
            to.push_back(box);
        }
    }

    const Outline& outline_;
    std::vector<Sheet> sheets_;
    std::vector<int> wire_of_value_;  ///< In the sheet that is being filled.
    int graph_ = 0;
};

/// As on an edge: the sizes between multiplication signs, with the type in front unless it is float.
ONNXLITE_LAZY std::string wire_label(const Outline::Value& value) {
    const std::string sizes = value.shape ? preview_sizes(*value.shape, "\xc3\x97") : "";
    if (value.data_type == DataType::Float && !sizes.empty()) {
        return escape_for_terminal(head_of_text(sizes, 60));
    }
    return escape_for_terminal(
        head_of_text(value.type_name + (value.type_name.empty() || sizes.empty() ? "" : " ") + sizes, 60));
}

/// A small weight's elements, or else its shape.
ONNXLITE_LAZY std::string folded_label(const Outline& outline, const Outline::Value& value) {
    if (!value.is_weight()) {
        return "= " + preview_attribute(outline.model, item_at(outline.nodes, value.producer).view.attributes()[0]);
    }
    const std::string elements = preview_elements(outline.model, value.weight);
    return elements.empty() || elements.size() > 28 ? wire_label(value) : "= " + elements;
}

/// What a box says, with control characters escaped: a title, a name that may be empty, and a line for each weight.
ONNXLITE_LAZY std::vector<std::string> box_lines(const Outline& outline, const SheetBox& box) {
    constexpr size_t longest = 36;
    constexpr size_t most_lines = 8;
    if (box.kind != SheetBox::Operator) {
        return {escape_for_terminal(tail_of_text(item_at(outline.values, box.subject).name, longest))};
    }
    const Outline::Node& node = item_at(outline.nodes, box.subject);
    std::vector<std::string> lines;
    lines.push_back(escape_for_terminal(head_of_text(node.view.op_type(), longest)));
    lines.push_back(escape_for_terminal(tail_of_text(node.view.name(), 24)));
    for (size_t i = 0; i < node.inputs.size() && lines.size() <= most_lines; ++i) {
        if (node.inputs[i] != none && is_folded_value(outline, node.inputs[i])) {
            const std::string role = i < node.roles.size() ? std::string(node.roles[i]) : "#" + shortest_digits(i);
            const std::string label =
                head_of_text(folded_label(outline, item_at(outline.values, node.inputs[i])), longest);
            lines.push_back(lines.size() < most_lines ? escape_for_terminal(role + " " + label) : "...");
        }
    }
    return lines;
}

}  // namespace onnxlite::detail
