// The search command: nodes by operator or name, with their attributes and neighbours.
#include "commands.hpp"
#include "looking.hpp"
#include "name_pattern.hpp"

namespace cli {
namespace {

/// Looks at the name as it is shown.
bool is_in(const NamePattern& pattern, std::string_view name) {
    return pattern(ol::escape_for_terminal(name));
}

class NodeFilter {
public:
    explicit NodeFilter(const Arguments& arguments) : types_(arguments.all("--type")) {
        if (const auto pattern = arguments.get("--name")) {
            name_ = compile_pattern("--name", *pattern);
        }
        if (const auto pattern = arguments.get("--value")) {
            value_ = compile_pattern("--value", *pattern);
        }
    }

    bool accepts(const ol::Outline::Node& node) {
        return has_type(node.view) && (!name_ || is_in(name_, node_label(node))) && (!value_ || has_value(node.view));
    }

private:
    bool has_type(const ol::NodeView& node) const {
        return types_.empty() || std::any_of(types_.begin(), types_.end(), [&](const std::string& type) {
                   return type == node.op_type() || type == full_operator_name(node.domain(), node.op_type());
               });
    }

    bool has_value(const ol::NodeView& node) {
        for (const auto& names : {node.inputs(), node.outputs()}) {
            for (const std::string_view name : names) {
                if (!name.empty() && is_in(value_, name)) {
                    return true;
                }
            }
        }
        return false;
    }

    std::vector<std::string> types_;
    NamePattern name_;
    NamePattern value_;
};

class MatchPrinter {
public:
    explicit MatchPrinter(const ol::Outline& outline)
        : outline_(outline), is_input_(outline.values.size()), is_output_(outline.values.size()) {
        for (const ol::Outline::Graph& graph : outline.graphs) {
            for (const int id : graph.inputs) {
                is_input_[static_cast<size_t>(id)] = true;
            }
            for (const int id : graph.outputs) {
                is_output_[static_cast<size_t>(id)] = true;
            }
        }
    }

    void print(const ol::Outline::Node& node) const {
        print_line(paint(Style::Heading, full_operator_name(node.view.domain(), node.view.op_type())) + ' ' +
                   paint(Style::Name, node_label(node)) + paint(Style::Faint, place_of(node.graph)));
        Table table;
        for (const ol::AttributeView attribute : node.view.attributes()) {
            table.add({"attribute", std::string(attribute.name()), ol::preview_of(outline_, attribute)});
        }
        for (const int id : node.inputs) {
            table.add(id < 0 ? std::vector<std::string>{"input", "(left out)"} : value_row("input", id, source_of(id)));
        }
        for (const int id : node.outputs) {
            table.add(id < 0 ? std::vector<std::string>{"output", "(left out)"}
                             : value_row("output", id, readers_of(id)));
        }
        table.with_names(Style::Faint).print();
    }

private:
    std::vector<std::string> value_row(const char* kind, int id, const std::string& neighbours) const {
        const ol::Outline::Value& value = value_at(outline_, id);
        return {kind, std::string(value.name), ol::preview_of(outline_, value), neighbours};
    }

    std::string neighbour(int id) const {
        const ol::Outline::Node& node = node_at(outline_, id);
        return shortened(node.view.op_type()) + ' ' + shortened(node_label(node));
    }

    std::string place_of(int id) const {
        const ol::Outline::Graph& graph = graph_at(outline_, id);
        if (graph.owner >= 0) {
            return ", in " + shortened(graph.name) + " of " + neighbour(graph.owner);
        }
        return graph.is_in_function ? ", in the function " + shortened(graph.name) : "";
    }

    std::string source_of(int id) const {
        const ol::Outline::Value& value = value_at(outline_, id);
        if (value.producer >= 0) {
            return "from " + neighbour(value.producer);
        }
        if (value.is_weight()) {
            return "an initializer";
        }
        return is_input_[static_cast<size_t>(id)] ? "an input of the graph" : "defined nowhere";
    }

    std::string readers_of(int id) const {
        std::vector<std::string> readers;
        for (const int reader : value_at(outline_, id).consumers) {
            readers.push_back(neighbour(reader));
        }
        if (is_output_[static_cast<size_t>(id)]) {
            readers.emplace_back("an output of the graph");
        }
        return readers.empty() ? "unused" : "to " + join(readers, ", ");
    }

    const ol::Outline& outline_;
    std::vector<bool> is_input_;
    std::vector<bool> is_output_;
};

/// Empty unless the last --type is a slip for an operator that the model has.
std::string mistyped_operator(const ol::Model& model, const Arguments& arguments) {
    const std::string type = arguments.get("--type").value_or("");
    std::vector<std::string_view> types;
    for (const ol::OperatorCount& entry : ol::summarize(model).operators) {
        types.push_back(entry.op_type);
    }
    return type.empty() || std::find(types.begin(), types.end(), type) != types.end() ? "" : did_you_mean(type, types);
}

int run_search(const Arguments& arguments) {
    NodeFilter filter(arguments);
    const ol::Model model = open_model(arguments.operands()[0], arguments);
    const ol::Outline outline = read_outline(model, arguments);
    const std::vector<int> found =
        ol::search(outline, [&](const ol::Outline::Node& node) { return filter.accepts(node); });
    const MatchPrinter printer(outline);
    for (const int id : found) {
        printer.print(node_at(outline, id));
    }
    const std::string advice = found.empty() ? mistyped_operator(model, arguments) : "";
    print_line(paint(Style::Plain, with_commas(std::ssize(found)) + " of " + with_commas(std::ssize(outline.nodes)) +
                                       " nodes match" + advice));
    return 0;
}

}  // namespace

Command search_command() {
    return {
        "search",
        "MODEL",
        "Lists nodes with their attributes, producers and consumers.",
        {{"--type", "OP", "Only nodes of this operator. May be repeated."},
         {"--name", "REGEX", "Only nodes in whose name this is found; an unnamed one has that of its first output."},
         {"--value", "REGEX", "Only nodes that read or write a value or weight in whose name this is found."},
         {"--shape", shape_option.value, "An input's shape, from which the others follow."}},
        run_search};
}

}  // namespace cli
