// The print command: a model in ONNX's text syntax.
#include "commands.hpp"
#include "opening.hpp"
#include "read_files.hpp"
#include "text.hpp"

namespace cli {
namespace {

int run_print(const Arguments& arguments) {
    const ol::Model model = open_model(arguments.operands()[0], arguments);
    const std::optional<std::string> path = arguments.get("-o");
    if (path) {
        ReadFiles(arguments, model).refuse(*path);
    }
    const bool weights = arguments.has("--weights");
    const bool is_for_a_parser = weights && (path || !is_terminal(stdout));
    const std::string text = ol::to_text(model, {.weights = weights, .raw_text = is_for_a_parser}).value();
    if (path) {
        ol::write_file(*path, text).value();
    } else {
        print_text(text);
    }
    return 0;
}

}  // namespace

Command print_command() {
    return {"print",
            "MODEL",
            "Shows the graph in ONNX's text syntax.",
            {{"--weights", "", "Include every tensor's elements, so that onnx.parser reads the model back."},
             {"-o", "FILE", "Write to a file."}},
            run_print};
}

}  // namespace cli
