// The run command: runs a model once, describes its outputs and may save them.
#include <set>

#include "commands.hpp"
#include "media_inputs.hpp"
#include "opening.hpp"
#include "ranking.hpp"
#include "read_files.hpp"
#include "running.hpp"
#include "text.hpp"

namespace cli {
namespace {

/// Names files after values, so that each stays inside the folder and none replaces another, on any file system.
class FileNames {
public:
    std::string for_value(std::string_view name) {
        constexpr size_t longest = 200;
        std::string stem(name.empty() ? "output" : name.substr(0, longest));
        for (char& character : stem) {
            const bool is_inner_mark = (character == '.' || character == '-') && &character != stem.data();
            character = is_letter_or_digit(character) || is_inner_mark ? character : '_';
        }
        if (is_windows_device(lower_case(stem.substr(0, stem.find('.'))))) {
            stem.insert(0, 1, '_');
        }
        std::string unique = stem;
        for (int count = 2; !taken_.insert(lower_case(unique)).second; ++count) {
            unique = stem + "_" + std::to_string(count);
        }
        return unique;
    }

private:
    static bool is_letter_or_digit(char c) { return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z'); }

    static bool is_windows_device(const std::string& name) {
        const bool is_port = name.size() == 4 && (name.starts_with("com") || name.starts_with("lpt")) && name[3] <= '9';
        return is_port || name == "con" || name == "prn" || name == "aux" || name == "nul";
    }

    std::set<std::string> taken_;
};

/// All are encoded before any is written, so that one which the format cannot hold leaves no others behind.
void save_outputs(const ol::Outputs& outputs, const fs::path& folder, bool as_pb, const ReadFiles& read) {
    FileNames names;
    std::vector<std::pair<std::string, std::string>> files;
    for (size_t index = 0; index < outputs.size(); ++index) {
        const std::string_view name = outputs.name(index);
        ol::Result<std::string> bytes = as_pb ? ol::to_pb(outputs[index], name) : ol::to_npy(outputs[index]);
        if (!bytes) {
            throw Failure(join({"cannot save output '", name, "': ", bytes.error().message()}, ""));
        }
        const std::string file = as_pb ? "output_" + std::to_string(index) + ".pb" : names.for_value(name) + ".npy";
        files.emplace_back((folder / file).string(), std::move(bytes).value());
        read.refuse(files.back().first);
    }
    if (std::error_code error; !fs::create_directories(folder, error) && error) {
        throw Failure("cannot make the folder '" + folder.string() + "': " + error.message());
    }
    for (const auto& [path, bytes] : files) {
        ol::write_file(path, bytes).value();
        print_line("wrote " + ol::escape_for_terminal(path));
    }
}

int run_model(const Arguments& arguments) {
    const std::string format = arguments.get("--format").value_or("npy");
    if (arguments.has("--format") && !arguments.has("--output-dir")) {
        throw UsageError("--format needs --output-dir");
    }
    ol::Options options = executor_options(arguments);
    options.outputs = arguments.all("--output");
    options.on_message = show_warning;
    const Ranking ranking(arguments);

    const Progress progress("running");
    const ol::Model model = open_model(arguments.operands()[0], arguments);
    std::vector<std::string> notes;
    const Values inputs = inputs_before_loading(model, options, [&] { return read_inputs(model, arguments, &notes); });
    ol::Executor<> executor{model, options};
    for (const std::string& note : notes) {
        print_line(paint(Style::Faint, note));
    }
    const ol::Outputs outputs = executor.run(as_named_tensors(inputs), run_options(arguments)).value();
    ranking.check(outputs);

    for (size_t index = 0; index < outputs.size(); ++index) {
        print_line(paint(Style::Name, outputs.name(index)) + ": " + type_and_shape(outputs[index]));
        if (outputs[index].size() > 0) {
            print_line("  " + ol::escape_for_terminal(preview(outputs[index])));
        }
        ranking.print(outputs[index]);
    }
    if (const auto folder = arguments.get("--output-dir")) {
        save_outputs(outputs, path_of(*folder), format == "pb", ReadFiles(arguments, model));
    }
    return 0;
}

}  // namespace

Command run_command() {
    return {"run", "MODEL", "Runs a model once and describes its outputs.",
            with_executor_options(with_media_options({
                input_option,
                data_set_option,
                timeout_option,
                {"--output", "NAME", "Return this value in place of the graph's outputs. May be repeated."},
                {"--output-dir", "OUT", "Write the outputs into this folder."},
                {"--format", "npy|pb", "OUT/<name>.npy (the default), or OUT/output_K.pb."},
                {"--top", "K", "List the K classes with the highest scores."},
                {"--labels", "FILE", "Name the classes: a text file with one label on each line."},
            })),
            run_model};
}

}  // namespace cli
