// The compare command: names the first value at which two models differ, or one with and without optimisation.
#include "commands.hpp"
#include "opening.hpp"
#include "running.hpp"
#include "text.hpp"

namespace cli {
namespace {

std::string errors_text(const ol::Difference& found) {
    return "absolute error " + with_digits(found.absolute_error, 3) + ", relative error " +
           with_digits(found.relative_error, 3);
}

void print_compared_outputs(const ol::Comparison& comparison) {
    Table table("llrr");
    table.add({"output", "type", "absolute error", "relative error", ""}, Style::Heading);
    for (const ol::ComparedValue& output : comparison.outputs) {
        const ol::Difference& found = output.difference;
        table.add({output.name, type_and_shape(output.expected), with_digits(found.absolute_error, 3),
                   with_digits(found.relative_error, 3), found ? "differs" : "agrees"},
                  found ? Style::Bad : Style::Plain);
    }
    for (const std::string& name : comparison.unmatched_outputs) {
        table.add({name, "", "", "", "only in one model"}, Style::Warning);
    }
    table.with_names().print();
}

void print_first_difference(const ol::ComparedValue& value) {
    std::string origin;
    if (!value.op_type.empty()) {
        origin = ", from " + value.op_type + (value.node.empty() ? "" : " node '" + value.node + "'");
    }
    print_line(paint(Style::Bad, "first difference:") + " '" + paint(Style::Name, value.name) + "'" +
               ol::escape_for_terminal(origin));
    print_line("  " + errors_text(value.difference));
    print_line("  " + ol::escape_for_terminal(difference_text(value.expected.type(), value.difference)));
}

int run_compare(const Arguments& arguments) {
    ol::CompareOptions options{.executor = executor_options(arguments),
                               .outputs_only = arguments.has("--outputs-only")};
    options.tolerance.relative = arguments.number("--rtol", options.tolerance.relative);
    if (arguments.has("--atol")) {
        options.tolerance.absolute = arguments.number("--atol", 0.0);
    }
    const std::vector<std::string>& paths = arguments.operands();
    if (paths.size() == 1 && arguments.has("--no-optimize")) {
        throw UsageError("--no-optimize needs two models, since one is compared with and without optimisation");
    }
    const Progress progress("comparing");
    const ol::Model model = open_model(paths[0], arguments);
    const Values values = given_or_made_up_inputs(model, arguments);
    const std::vector<ol::NamedTensor> inputs = as_named_tensors(values);
    const ol::Comparison comparison =
        paths.size() == 1 ? ol::compare_optimization(model, inputs, options).value()
                          : ol::compare_models(open_model(paths[1], arguments), model, inputs, options).value();

    print_compared_outputs(comparison);
    if (!comparison.first_difference) {
        const size_t unmatched = comparison.unmatched_outputs.size();
        const std::string rest = unmatched > 0 ? "; " + std::to_string(unmatched) + " output(s) only in one model" : "";
        print_line(paint(Style::Good, "all values agree") + " (" + std::to_string(comparison.value_count) +
                   " compared" + rest + ")");
        return 0;
    }
    print_first_difference(*comparison.first_difference);
    // Optimisation changes rounding, which may tip a quantised inner value by one step. That alone is no fault.
    const auto differs = [](const ol::ComparedValue& output) { return output.difference.count > 0; };
    return paths.size() == 2 || std::ranges::any_of(comparison.outputs, differs) ? 1 : 0;
}

}  // namespace

Command compare_command() {
    return {"compare", "A [B]",
            "Finds the first value where B differs from A, or A optimised (on --device) from A as written.",
            with_executor_options({
                data_set_option,
                input_option,
                shape_option,
                {"--rtol", "R", "The error allowed in a float, as a share of its value in A (default: 0.001)."},
                {"--atol", "E", "And besides that (default: R times the mean magnitude of the tensor)."},
                {"--outputs-only", "", "Leave inner values out."},
            }),
            run_compare};
}

}  // namespace cli
