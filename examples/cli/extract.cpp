// The extract command: writes the part of a graph between named values.
#include "commands.hpp"
#include "saving.hpp"
#include "text.hpp"

namespace cli {
namespace {

/// A name may hold a comma itself, so a whole argument that names a value is not split.
std::vector<std::string> listed_values(const Arguments& arguments, std::string_view option, ol::edit::Graph& graph) {
    const ol::edit::Index index(graph);
    std::vector<std::string> names;
    for (const std::string& text : arguments.all(option)) {
        const bool is_one = index.producer(text) != nullptr || !index.readers(text).empty();
        for (std::string& name : is_one ? std::vector{text} : split(text, ',')) {
            names.push_back(std::move(name));
        }
    }
    return names;
}

std::string declared_type_text(const ol::edit::ValueInfo& value) {
    std::vector<std::string> sizes;
    for (const ol::edit::Dimension& dimension : value.shape) {
        const std::string name = dimension.symbol.empty() ? "?" : dimension.symbol;
        sizes.push_back(dimension.size >= 0 ? std::to_string(dimension.size) : name);
    }
    return std::string(name_of(value.type)) + (value.has_shape ? " [" + join(sizes, ", ") + "]" : "");
}

void print_cut(ol::edit::Graph& graph) {
    const ol::edit::Index index(graph);
    Table table;
    for (const ol::edit::ValueInfo& input : graph.inputs) {
        if (index.initializer(input.name) == nullptr) {
            table.add({"input", input.name, declared_type_text(input)});
        }
    }
    for (const ol::edit::ValueInfo& output : graph.outputs) {
        table.add({"output", output.name, declared_type_text(output)});
    }
    table.print();
}

int extract_from_model(const Arguments& arguments) {
    const Destination destination(arguments);
    if (!arguments.has("--inputs") && !arguments.has("--outputs")) {
        throw UsageError("extract needs --inputs or --outputs");
    }
    ol::edit::Document document = open_with_shapes(arguments);
    const auto before = static_cast<int64_t>(document.graph.nodes.size());
    const std::vector<std::string> inputs = listed_values(arguments, "--inputs", document.graph);
    ol::edit::extract(document, inputs, listed_values(arguments, "--outputs", document.graph)).value();
    destination.save(document);
    print_line("Kept " + with_commas(static_cast<int64_t>(document.graph.nodes.size())) + " of " + with_commas(before) +
               " nodes.");
    print_cut(document.graph);
    return 0;
}

}  // namespace

Command extract_command() {
    return {"extract", "MODEL", "Writes the part of the graph between named values.",
            with_save_options({
                {"--inputs", "A,B", "Where the part starts. Other inputs of the model stay if it needs them."},
                {"--outputs", "C,D", "Where it ends; by default, at the model's outputs."},
                pin_option,
            }),
            extract_from_model};
}

}  // namespace cli
