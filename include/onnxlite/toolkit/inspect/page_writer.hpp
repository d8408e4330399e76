// Writes the HTML page: a fixed frame and script, and the model as data, which the script only ever shows as text.
#pragma once

#include "onnxlite/toolkit/inspect/node_times.hpp"
#include "onnxlite/toolkit/inspect/page/generated.hpp"
#include "onnxlite/toolkit/inspect/sheet_ranks.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class PageWriter {
public:
    PageWriter(const Outline& outline, const DrawOptions& options)
        : outline_(outline), options_(options), times_(outline, options.profile) {}

    std::string write() {
        const std::vector<Sheet> sheets = make_sheets(outline_, longest_wire, std::numeric_limits<int>::max());
        put_pieces(page_before_model);
        out_ += "const model = {";
        put_text("title", options_.title.empty() ? outline_.graphs[0].name : options_.title);
        put_list("families", drawn_families, [&](const DrawnFamily& family, int) {
            put_text("name", family.name);
            put_text("colour", family.colour);
        });
        put_list("values", outline_.values, [&](const Outline::Value& value, int id) { put_value(value, id); });
        put_list("nodes", outline_.nodes, [&](const Outline::Node& node, int id) { put_node(node, id); });
        put_list("graphs", sheets, [&](const Sheet& sheet, int id) { put_graph(sheet, item_at(outline_.graphs, id)); });
        out_ += "};\n";
        put_pieces(page_after_model);
        return std::move(out_);
    }

private:
    static constexpr int longest_wire = 120;

    void put_pieces(std::span<const char* const> pieces) {
        for (const char* piece : pieces) {
            out_ += piece;
        }
    }

    void put_member(std::string_view key, std::string_view json) { out_.append(key).append(":").append(json) += ','; }
    void put_number(std::string_view key, int number) { put_member(key, shortest_digits(number)); }

    void put_text(std::string_view key, std::string_view text) {
        put_member(key, quote_for_json(escape_for_terminal(text)));
    }

    void put_numbers(std::string_view key, const std::vector<int>& numbers) {
        std::string list = "[";
        for (const int number : numbers) {
            list += shortest_digits(number) + ',';
        }
        put_member(key, list + ']');
    }

    void put_texts(std::string_view key, const auto& texts) {
        std::string list = "[";
        for (const std::string_view text : texts) {
            list += quote_for_json(text) + ',';
        }
        put_member(key, list + ']');
    }

    /// A list of objects, whose members `put_members(item, index)` writes.
    void put_list(std::string_view key, const auto& items, const auto& put_members) {
        int index = 0;
        out_.append(key).append(":[");
        for (const auto& item : items) {
            out_ += "\n{";
            put_members(item, index++);
            out_ += "},";
        }
        out_ += "],";
    }

    void put_value(const Outline::Value& value, int id) {
        const bool is_folded = is_folded_value(outline_, id);
        put_text("name", value.name);
        put_text("preview", is_folded && !value.is_weight() ? folded_label(outline_, value)
                                                            : preview_value(outline_.model, value));
        put_text("label", is_folded ? "" : wire_label(value));
        put_number("producer", is_folded ? none : value.producer);
        put_numbers("consumers", value.consumers);
    }

    void put_node(const Outline::Node& node, int id) {
        put_text("name", node.view.name());
        put_text("op", node.view.op_type());
        put_text("domain", node.view.domain());
        put_text("doc", head_of_text(node.view.doc_string(), 400));
        put_number("family", static_cast<int>(node.family));
        put_numbers("inputs", node.inputs);
        put_texts("roles", node.roles);
        put_numbers("outputs", node.outputs);
        put_numbers("subgraphs", node.subgraphs);
        put_number("graph", node.graph);
        put_number("body", node.function);
        put_list("attributes", node.view.attributes(), [&](const AttributeView& attribute, int) {
            put_text("name", attribute.name());
            put_text("text", preview_attribute(outline_.model, attribute));
        });
        if (!times_.empty()) {
            put_member("seconds", shortest_digits(times_.seconds(id)));
            put_text("time", times_.label(id));
            put_text("heat", times_.colour(id));
        }
    }

    void put_graph(const Sheet& sheet, const Outline::Graph& graph) {
        constexpr const char* kinds[] = {"operator", "input", "output", "elsewhere"};
        put_text("name", head_of_text(graph.name, 60));
        put_number("owner", graph.owner);
        put_numbers("inputs", graph.inputs);
        put_numbers("outputs", graph.outputs);
        put_list("boxes", sheet.boxes, [&](const SheetBox& box, int) {
            put_text("kind", kinds[box.kind]);
            put_number("subject", box.subject);
            put_number("rank", box.rank);
            put_texts("lines", box_lines(outline_, box));
        });
        put_list("wires", sheet.wires, [&](const SheetWire& wire, int) {
            put_number("value", wire.value);
            put_number("from", wire.from);
            put_numbers("to", wire.to);
        });
    }

    const Outline& outline_;
    const DrawOptions& options_;
    NodeTimes<> times_;
    std::string out_;
};

}  // namespace onnxlite::detail
