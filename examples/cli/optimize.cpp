// The optimize command: simplifies a model, and prints its operator counts before and after.
#include <array>
#include <map>

#include "commands.hpp"
#include "saving.hpp"
#include "text.hpp"

namespace cli {
namespace {

/// For each operator, its count before and after.
using CountChanges = std::map<std::string, std::array<int64_t, 2>>;

void count_operators(const ol::edit::Graph& graph, size_t column, CountChanges& counts) {
    for (const ol::edit::Node& node : graph.nodes) {
        ++counts[node.is(node.op_type) ? node.op_type : node.domain + "." + node.op_type][column];
        for (const ol::edit::Attribute& attribute : node.attributes) {
            for (const ol::edit::Graph& subgraph : attribute.graphs) {
                count_operators(subgraph, column, counts);
            }
        }
    }
}

void print_count_changes(const CountChanges& counts) {
    Table table("lrrr");
    table.add({"Operator", "Before", "After", "Change"}, Style::Heading);
    const auto add_row = [&](const std::string& name, int64_t before, int64_t after) {
        const std::string change = (after > before ? "+" : "-") + with_commas(std::abs(after - before));
        table.add({name, with_commas(before), with_commas(after), after != before ? change : ""},
                  after < before ? Style::Good : Style::Plain);
    };
    std::array<int64_t, 2> total{};
    for (const auto& [name, count] : counts) {
        add_row(name, count[0], count[1]);
        total = {total[0] + count[0], total[1] + count[1]};
    }
    add_row("All nodes", total[0], total[1]);
    table.print();
}

int optimize_model(const Arguments& arguments) {
    const Destination destination(arguments);
    ol::edit::OptimizeOptions options;
    options.max_growth_bytes = arguments.number<int64_t>("--max-growth", options.max_growth_bytes);
    ol::edit::Document document = open_with_shapes(arguments);
    CountChanges counts;
    count_operators(document.graph, 0, counts);
    {
        Progress progress("Optimising");
        options.progress = [&](double done, double total) { progress.update(done, total); };
        ol::edit::optimize(document, options).value();
        destination.save(document);
    }
    count_operators(document.graph, 1, counts);
    print_count_changes(counts);
    return 0;
}

}  // namespace

Command optimize_command() {
    return {"optimize", "MODEL", "Simplifies a model. The result is standard ONNX.",
            with_save_options({
                pin_option,
                {"--max-growth", "BYTES", "How much folding may add to the weights; by default 1 MiB."},
            }),
            optimize_model};
}

}  // namespace cli
