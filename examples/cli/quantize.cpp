// The quantize command: makes a model of 8 or 4 bits, and reports its size and how far its outputs move.
#include <cmath>

#include "commands.hpp"
#include "opening.hpp"
#include "running.hpp"
#include "saving.hpp"
#include "text.hpp"

namespace cli {
namespace {

/// `folder` is a data set, or holds data sets, or for a model with one input, a .npy file for each run.
std::vector<Values> read_calibration(const ol::Model& model, const fs::path& folder) {
    if (!fs::is_directory(folder) || fs::exists(folder / "input_0.pb")) {
        return {read_data_set(required_inputs(model), folder)};
    }
    std::vector<fs::path> entries(fs::recursive_directory_iterator(folder), {});
    std::ranges::sort(entries);
    const std::vector<ol::ValueInfoView> inputs = required_inputs(model);
    std::vector<Values> runs;
    for (const fs::path& entry : entries) {
        if (fs::is_directory(entry) && fs::exists(entry / "input_0.pb")) {
            runs.push_back(read_data_set(required_inputs(model), entry));
        } else if (entry.extension() == ".npy" && inputs.size() == 1 && entry.parent_path() / "" == folder / "") {
            runs.push_back({{std::string(inputs[0].name()), ol::load_npy(entry.string()).value()}});
        }
    }
    if (runs.empty()) {
        throw Failure("there is no data set under '" + folder.string() + "': expected folders with input_0.pb" +
                      (inputs.size() == 1 ? ", or .npy files" : ""));
    }
    return runs;
}

/// The worst of each output over all runs.
Table output_errors(const ol::Model& before, const ol::Model& after, const std::vector<Values>& runs,
                    const ol::Options& options) {
    Progress progress("measuring the error");
    ol::Executor<> exact{before, options};
    ol::Executor<> rounded{after, options};
    std::vector<std::pair<double, double>> errors(exact.outputs().size());
    for (size_t run = 0; run < runs.size(); ++run) {
        progress.update(static_cast<double>(run), static_cast<double>(runs.size()));
        const ol::Outputs expected = exact.run(as_named_tensors(runs[run])).value();
        const ol::Outputs actual = rounded.run(as_named_tensors(runs[run])).value();
        for (size_t index = 0; index < errors.size(); ++index) {
            const ol::Difference found = ol::compare_values(actual[index], expected[index]);
            errors[index].first = std::max(errors[index].first, found.absolute_error);
            errors[index].second = std::max(errors[index].second, found.relative_error);
        }
    }
    Table table("lrr");
    table.add({"output", "absolute error", "relative error"}, Style::Heading);
    for (size_t index = 0; index < errors.size(); ++index) {
        const auto [absolute, relative] = errors[index];
        table.add({std::string(exact.outputs()[index].name), with_digits(absolute, 3), with_digits(relative, 3)},
                  relative > 0.1 ? Style::Warning : Style::Plain);
    }
    return table.with_names();
}

/// A model that does not run here, or not on noise, can still be quantised.
std::string error_report(const ol::Model& model, const ol::edit::Document& quantized,
                         const std::vector<Values>& calibration, const Arguments& arguments) {
    const ol::Options options = executor_options(arguments);
    if (arguments.has("--data-set") || arguments.has("--input") || arguments.has("--shape")) {
        const Table table =
            output_errors(model, quantized.to_model().value(), {given_or_made_up_inputs(model, arguments)}, options);
        return "output error on the given inputs:\n" + table.text();
    }
    if (!calibration.empty()) {
        const Table table = output_errors(model, quantized.to_model().value(), calibration, options);
        return "output error, the largest in " + std::to_string(calibration.size()) + " calibration run(s):\n" +
               table.text();
    }
    try {
        const Table table =
            output_errors(model, quantized.to_model().value(), {given_or_made_up_inputs(model, arguments)}, options);
        return "output error on made-up inputs (--data-set gives real ones):\n" + table.text();
    } catch (const std::exception& error) {
        return paint(Style::Warning, join({"the output error is not measured:", error.what()}, " ")) + '\n';
    }
}

void add_size_row(Table& table, const char* what, int64_t before, int64_t after) {
    const double share = 100 * static_cast<double>(after) / static_cast<double>(std::max<int64_t>(before, 1));
    table.add({what, with_commas(before), with_commas(after), with_decimals(share, 1) + '%'});
}

/// The sizes of files say nothing where the weights lie beside them.
void print_sizes(const ol::edit::QuantizeReport& report, int64_t file_before, int64_t file_after) {
    Table table("lrrr");
    table.add({"size in bytes", "before", "after", ""}, Style::Heading);
    add_size_row(table, "weights", report.bytes_before, report.bytes_after);
    if (file_before >= report.bytes_before && file_after >= report.bytes_after) {
        add_size_row(table, "file", file_before, file_after);
    }
    table.with_names().print();
}

int64_t size_of_file(const std::string& path) {
    std::error_code ignored;
    return static_cast<int64_t>(fs::file_size(path, ignored));
}

ol::edit::QuantizeReport quantize_as_asked(ol::edit::Document& document, const std::vector<Values>& calibration,
                                           const Arguments& arguments) {
    Progress progress("quantising");
    ol::edit::QuantizeOptions options{.per_channel = !arguments.has("--per-tensor"),
                                      .signed_weights = arguments.has("--signed-weights"),
                                      .skip = arguments.all("--skip"),
                                      .executor = executor_options(arguments),
                                      .progress = [&](double done, double total) { progress.update(done, total); }};
    options.bits = arguments.number("--bits", options.bits);
    options.block_size = arguments.number("--block-size", options.block_size);
    options.float_inputs = arguments.has("--float-inputs");
    for (const Values& run : calibration) {
        options.calibration.push_back(as_named_tensors(run));
    }
    return ol::edit::quantize(document, options).value();
}

std::string summary_of(const ol::edit::QuantizeReport& report, const Arguments& arguments) {
    if (arguments.number("--bits", 8) == 4) {
        return std::to_string(report.integer_node_count + report.stored_node_count) +
               " node(s) have 4-bit weights, and " + std::to_string(report.integer_node_count) +
               " of them may round their inputs to 8 bits";
    }
    return (arguments.has("--calibration") ? "static, " : "dynamic, ") + std::to_string(report.integer_node_count) +
           " node(s) compute in 8 bits and " + std::to_string(report.stored_node_count) + " more store 8-bit weights";
}

int run_quantize(const Arguments& arguments) {
    const Destination destination(arguments);
    const ol::Model model = open_model(arguments.operands()[0], arguments);
    const int64_t file_before = size_of_file(arguments.operands()[0]);
    const auto folder = arguments.get("--calibration");
    const std::vector<Values> calibration = folder ? read_calibration(model, *folder) : std::vector<Values>();

    ol::edit::Document document(model);
    const ol::edit::QuantizeReport report = quantize_as_asked(document, calibration, arguments);
    const std::string errors = error_report(model, document, calibration, arguments);
    destination.save(document);

    print_line("wrote " + paint(Style::Name, destination.path()) + ": " + summary_of(report, arguments));
    print_sizes(report, file_before, size_of_file(destination.path()));
    print_text(errors);
    return 0;
}

}  // namespace

Command quantize_command() {
    return {
        "quantize", "MODEL", "Makes a model of 8 or 4 bits, and reports its size and output error.",
        with_executor_options(with_save_options({
            {"--bits", "N", "8, or 4 for blocks of weights in matrix products and embedding tables. The default is 8."},
            {"--block-size", "N", "With 4 bits: how many weights share a scale, from 16 to 256. The default is 32."},
            {"--float-inputs", "", "With 4 bits: products may not round their inputs to 8 bits, which is slower."},
            {"--calibration", "DIR", "Quantise statically, with the ranges that the data sets in DIR reach."},
            {"--per-tensor", "", "One scale for each weight, not for each of its channels."},
            {"--signed-weights", "", "Store the weights of products as int8, not as uint8 around 128."},
            {"--skip", "NAME", "Leave this operator, or the node of this name, in float. May be repeated."},
            {"--data-set", "DIR", "Measure the error on DIR/input_K.pb."},
            input_option,
            {"--shape", "NAME=1x3x224x224", "The shape of a made-up input for measuring the error. May be repeated."},
        })),
        run_quantize};
}

}  // namespace cli
