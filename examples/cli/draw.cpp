// The draw command: a picture of the graph, as a page or through Graphviz.
#include "commands.hpp"
#include "graphviz.hpp"
#include "looking.hpp"
#include "profile.hpp"
#include "read_files.hpp"

namespace cli {
namespace {

/// The median time of each step. The result points into the executor.
std::vector<ol::StepProfile> measure_steps(ol::Executor<>& executor, const ol::Model& model,
                                           const Arguments& arguments) {
    constexpr int most_runs = 50;
    constexpr double most_seconds = 1;
    const Progress progress("Timing the model");
    const Values values = given_or_made_up_inputs(model, arguments);
    const std::vector<ol::NamedTensor> inputs = as_named_tensors(values);
    executor.run(inputs).value();  // The first run also makes the plan.
    Profile profile;
    double seconds = 0;
    for (int run = 0; run < most_runs && seconds < most_seconds; ++run) {
        executor.run(inputs).value();
        profile.add_run(executor.profile());
        seconds += executor.profile().empty()
                       ? 0
                       : executor.profile().back().start_seconds + executor.profile().back().seconds;
    }
    return profile.median_steps();
}

std::string picture_in(const std::string& format, const ol::Outline& outline, const ol::DrawOptions& options) {
    if (format == "html") {
        return ol::to_html(outline, options);
    }
    const std::string dot = ol::to_dot(outline, options);
    const Progress progress("Laying the graph out");
    return format == "dot" ? dot : run_graphviz(dot, format);
}

int run_draw(const Arguments& arguments) {
    const std::string path = arguments.required("-o");
    const std::string format = lower_case(path.substr(path.rfind('.') + 1));
    check_choice("the extension of -o", format, "html|svg|png|dot");

    const std::string& model_path = arguments.operands()[0];
    const ol::Model model = open_model(model_path, arguments);
    ReadFiles(arguments, model).refuse(path);
    std::optional<ol::Executor<>> executor;
    std::vector<ol::StepProfile> steps;
    if (arguments.has("--profile")) {
        ol::Options options = executor_options(arguments);
        options.profile = true;
        steps = measure_steps(executor.emplace(model, options), model, arguments);
    }
    const std::string title = model_path.substr(model_path.find_last_of("/\\") + 1);
    ol::write_file(path, picture_in(format, read_outline(model, arguments), {title, steps})).value();
    return 0;
}

}  // namespace

Command draw_command() {
    return {"draw", "MODEL", "Draws the graph.",
            with_executor_options({
                {"-o", "FILE", "The picture: .html, .dot, or .svg or .png, which need Graphviz."},
                {"--shape", shape_option.value, "An input's shape, from which the others follow."},
                {"--profile", "", "Run the model as bench does, and colour the nodes by their time."},
                data_set_option,
                input_option,
            }),
            run_draw};
}

}  // namespace cli
