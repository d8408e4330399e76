// The convert command: takes a model to another opset.
#include "commands.hpp"
#include "saving.hpp"
#include "text.hpp"

namespace cli {
namespace {

void print_obstacles(const std::vector<ol::edit::Obstacle>& obstacles) {
    Table table;
    table.add({"operator", "node", "output", "why"}, Style::Heading);
    for (const ol::edit::Obstacle& obstacle : obstacles) {
        table.add({obstacle.op_type, obstacle.node, obstacle.output, obstacle.reason});
    }
    table.with_names().print(stderr);
}

int run_convert(const Arguments& arguments) {
    arguments.required("--opset");
    const int opset = arguments.number("--opset", 0, 1);
    const Destination destination(arguments);
    const Progress progress("converting");
    ol::edit::Document document(open_model(arguments.operands()[0], arguments));
    const std::string from = std::to_string(document.opset());

    std::vector<ol::edit::Obstacle> obstacles;
    const ol::Result<void> outcome = ol::edit::convert_opset(document, opset, &obstacles);
    if (!obstacles.empty()) {
        print_obstacles(obstacles);
        throw Failure(
            join({"opset", std::to_string(opset), "cannot express", std::to_string(obstacles.size()), "node(s)"}, " "));
    }
    if (!outcome && outcome.error().code() == ol::ErrorCode::InvalidArgument) {
        throw UsageError(outcome.error().what());
    }
    outcome.value();
    destination.save(document);
    print_line("wrote " + paint(Style::Name, destination.path()) + ": opset " + from + " to " + std::to_string(opset) +
               ", IR version " + std::to_string(document.ir_version));
    return 0;
}

}  // namespace

Command convert_command() {
    return {"convert", "MODEL", "Takes a model to another opset, or names the nodes that it cannot express.",
            with_save_options({{"--opset", "N", "The version of the default domain, from 1 to 29."}}), run_convert};
}

}  // namespace cli
