// Writes the sheets of a model in the DOT language of Graphviz.
#pragma once

#include "onnxlite/toolkit/inspect/node_times.hpp"
#include "onnxlite/toolkit/inspect/sheet_ranks.hpp"

namespace onnxlite::detail {

/// For an HTML-like label, from text that has no control characters.
ONNXLITE_LAZY std::string escape_for_dot(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const CodePoint code = first_code_point(text);
        if (code.value == '&') {
            out += "&amp;";
        } else if (code.value == '\\') {
            out += "\\\\";
        } else if (code.value == 0xfffe || code.value == 0xffff) {
            out += "&#xfffd;";  // XML forbids them.
        } else if (code.value == '<' || code.value == '>' || code.value == '"' || code.value == ']') {
            out += "&#" + shortest_digits(code.value) + ";";
        } else {
            out += text.substr(0, code.length);
        }
        text.remove_prefix(code.length);
    }
    return out.empty() ? " " : out;  // An element with no text is a syntax error.
}

ONNXLITE_LAZY
class DotWriter {
public:
    DotWriter(const Outline& outline, const DrawOptions& options)
        : outline_(outline),
          sheets_(make_sheets(outline, longest_wire, column_rows)),
          times_(outline, options.profile) {}

    std::string write() {
        // Without a limit, Graphviz spends most of its time on the last refinements of a large graph.
        constexpr size_t many_nodes = 500;
        out_ = "digraph model {\n";
        out_ += outline_.nodes.size() > many_nodes ? "nslimit=1;\n" : "";
        out_ +=
            "graph [fontname=Helvetica, fontsize=11, ranksep=0.2, nodesep=0.25, compound=true];\n"
            "node [fontname=Helvetica, fontsize=11, shape=plaintext, width=0, height=0, margin=0];\n"
            "edge [fontname=Helvetica, fontsize=9, color=\"#6b7480\", fontcolor=\"#3d4650\", arrowsize=0.6];\n";
        put_sheet(0);
        for (int graph = 1; graph <= last_index_of(sheets_); ++graph) {
            if (item_at(outline_.graphs, graph).owner == none) {
                put_cluster(graph, "function ");
            }
        }
        return std::move(out_) + "}\n";
    }

private:
    static constexpr int longest_wire = 120;

    /// Graphviz shrinks a PNG to 32,767 pixels, which is about 300 rows.
    static constexpr int column_rows = 200;

    static std::string box_id(int graph, int box) { return "n" + shortest_digits(graph) + "_" + shortest_digits(box); }

    void put_cluster(int graph, const std::string& kind) {
        const std::string name = escape_for_terminal(head_of_text(item_at(outline_.graphs, graph).name, 60));
        out_ += "subgraph cluster_" + shortest_digits(graph) + " {\n";
        out_ += "graph [label=<" + escape_for_dot(kind + name) + ">, labeljust=l, style=rounded, color=\"#c77fa9\"];\n";
        put_sheet(graph);
        out_ += "}\n";
    }

    void put_sheet(int graph) {
        const Sheet& sheet = item_at(sheets_, graph);
        for (int index = 0; index <= last_index_of(sheet.boxes); ++index) {
            const SheetBox& box = item_at(sheet.boxes, index);
            out_ += box_id(graph, index);
            if (box.kind == SheetBox::Operator) {
                put_operator(box);
                put_subgraphs(box, box_id(graph, index));
            } else {
                put_value(box);
            }
        }
        for (const SheetWire& wire : sheet.wires) {
            const std::string label = escape_for_dot(" " + wire_label(item_at(outline_.values, wire.value)));
            for (const int to : wire.to) {
                out_ += box_id(graph, wire.from) + " -> " + box_id(graph, to) + " [label=<" + label + ">];\n";
            }
        }
    }

    void put_value(const SheetBox& box) {
        const char* style = box.kind == SheetBox::Elsewhere ? "style=\"rounded,dashed\", fontsize=9"
                                                            : "style=\"rounded,filled\", fillcolor=\"#eceef1\"";
        out_ += " [shape=box, margin=\"0.1,0.05\", color=\"#6b7480\", ";
        out_ += style + (", label=<" + escape_for_dot(box_lines(outline_, box)[0])) + ">];\n";
    }

    void put_operator(const SheetBox& box) {
        std::vector<std::string> lines = box_lines(outline_, box);
        lines.push_back(times_.label(box.subject));
        const auto family = static_cast<int>(item_at(outline_.nodes, box.subject).family);
        const std::string colour = times_.empty() ? drawn_families[family].colour : times_.colour(box.subject);
        out_ += R"( [label=<<table border="1" color="#6b7480" cellborder="0" cellspacing="0" cellpadding="2">)";
        out_ += "<tr><td bgcolor=\"" + colour + "\"><b>" + escape_for_dot(lines[0]) + "</b></td></tr>";
        for (size_t i = 1; i < lines.size(); ++i) {
            if (!lines[i].empty()) {
                out_ += R"(<tr><td align="left" cellpadding="1"><font point-size="9" color=")";
                out_ += (i == 1 ? "#6b7480\">" : "black\">") + escape_for_dot(lines[i]) + "</font></td></tr>";
            }
        }
        out_ += "</table>>];\n";
    }

    /// Each hangs from its node by a dashed line.
    void put_subgraphs(const SheetBox& box, const std::string& id) {
        for (const int subgraph : item_at(outline_.nodes, box.subject).subgraphs) {
            const std::vector<SheetBox>& boxes = item_at(sheets_, subgraph).boxes;
            if (boxes.empty()) {
                continue;
            }
            int top = 0;
            for (int index = 0; index <= last_index_of(boxes); ++index) {
                top = item_at(boxes, index).rank < item_at(boxes, top).rank ? index : top;
            }
            put_cluster(subgraph, "");
            out_ += id + " -> " + box_id(subgraph, top) + " [lhead=cluster_" + shortest_digits(subgraph);
            out_ += ", style=dashed, color=\"#c77fa9\", arrowhead=none, minlen=2];\n";
        }
    }

    const Outline& outline_;
    std::vector<Sheet> sheets_;
    NodeTimes<> times_;
    std::string out_;
};

}  // namespace onnxlite::detail
