// The test command: runs cases in the layout of ONNX's backend tests.
#include <algorithm>
#include <set>

#include "../media/files.hpp"
#include "commands.hpp"
#include "opening.hpp"
#include "running.hpp"
#include "text.hpp"

namespace cli {
namespace {

/// `*` stands for any text. Each part between two is taken at its first place, so there is no backtracking.
bool matches_pattern(std::string_view text, std::string_view pattern) {
    size_t star = pattern.find('*');
    if (star == std::string_view::npos || !text.starts_with(pattern.substr(0, star))) {
        return text == pattern;
    }
    for (; star != std::string_view::npos; star = pattern.find('*')) {
        const size_t at = text.find(pattern.substr(0, star));
        if (at == std::string_view::npos) {
            return false;
        }
        text.remove_prefix(at + star);
        pattern.remove_prefix(star + 1);
    }
    return text.ends_with(pattern);
}

/// Each value is a pattern, or a file with one on each line, where '#' starts a comment.
std::vector<std::string> read_patterns(const std::vector<std::string>& values) {
    std::vector<std::string> patterns;
    for (const std::string& value : values) {
        if (std::error_code ignored; !fs::is_regular_file(path_of(value), ignored)) {
            patterns.push_back(value);
            continue;
        }
        for (const std::string_view line : media::read_lines(value)) {
            patterns.emplace_back(media::trimmed(line.substr(0, line.find('#'))));
        }
    }
    std::erase(patterns, "");
    return patterns;
}

/// A pattern may name the case alone, or with folders above it.
bool matches_any(const fs::path& folder, const std::vector<std::string>& patterns) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
        const bool has_folders = pattern.find('/') != std::string::npos;
        return has_folders ? matches_pattern("/" + folder.generic_string(), "*/" + pattern)
                           : matches_pattern(folder.filename().string(), pattern);
    });
}

std::vector<fs::path> subfolders(const fs::path& folder) {
    std::vector<fs::path> found;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (std::error_code ignored; entry.is_directory(ignored)) {
            found.push_back(entry.path());
        }
    }
    // By length first within a case, so that test_data_set_10 follows test_data_set_9.
    const bool is_case = fs::exists(folder / "model.onnx");
    std::ranges::sort(
        found, {}, [&](const fs::path& path) { return std::pair(is_case ? path.native().size() : 0, path.native()); });
    return found;
}

/// `seen` keeps a link to a folder above from being followed for ever.
void find_cases(const fs::path& folder, std::set<fs::path>& seen, std::vector<fs::path>& cases) {
    if (!seen.insert(fs::canonical(folder)).second) {
        return;
    }
    if (fs::exists(folder / "model.onnx")) {
        cases.push_back(folder.has_filename() ? folder : folder.parent_path());
        return;
    }
    for (const fs::path& inner : subfolders(folder)) {
        find_cases(inner, seen, cases);
    }
}

std::vector<fs::path> find_cases(const std::vector<std::string>& paths) {
    std::set<fs::path> seen;
    std::vector<fs::path> cases;
    for (const std::string& text : paths) {
        const fs::path path = path_of(text);
        const fs::path folder = path.filename() == "model.onnx" ? path.parent_path() / "" : path;
        if (!fs::is_directory(folder.empty() ? "." : folder)) {
            throw Failure("there is no folder '" + path.string() + "'");
        }
        find_cases(folder.empty() ? "." : folder, seen, cases);
    }
    if (cases.empty()) {
        throw Failure("there is no model.onnx under '" + join(paths, "', '") + "'");
    }
    return cases;
}

/// ONNX's own runner allows bfloat16 two units in the last place.
Tolerance tolerance_for(ol::DataType type, Tolerance tolerance) {
    tolerance.relative = std::max(tolerance.relative, type == ol::DataType::BFloat16 ? 0x1p-6 : 0);
    return tolerance;
}

void check_data_set(const std::vector<ol::ValueInfoView>& required, ol::Executor<>& executor, const fs::path& folder,
                    Tolerance tolerance, const ol::RunOptions& limit) {
    const Values inputs = read_data_set(required, folder);
    const auto outputs = executor.run(as_named_tensors(inputs), limit);
    if (!outputs) {
        throw Failure(join({folder.filename().string(), outputs.error().message()}, ": "));
    }
    const Values expected = read_expected_outputs(*outputs, folder);
    for (size_t index = 0; index < expected.size(); ++index) {
        const ol::TensorView actual = (*outputs)[index];
        if (const auto found = difference(actual, expected[index].value, tolerance_for(actual.type(), tolerance))) {
            throw Failure(join({folder.filename().string(), ": output '", outputs->name(index), "': ", *found}, ""));
        }
    }
}

/// Says why the case fails, if it does.
std::optional<std::string> run_case(const fs::path& folder, const Arguments& arguments, const ol::Options& options,
                                    const ol::RunOptions& limit) try {
    const ol::Model model = open_model((folder / "model.onnx").string(), arguments);
    const auto required = inputs_before_loading(model, options, [&] { return required_inputs(model); });
    ol::Executor<> executor{model, options};
    std::vector<fs::path> data_sets = subfolders(folder);
    std::erase_if(data_sets,
                  [](const fs::path& set) { return !set.filename().string().starts_with("test_data_set_"); });
    if (data_sets.empty()) {
        return "there is no test_data_set_N folder";
    }
    for (const fs::path& data_set : data_sets) {
        check_data_set(required, executor, data_set, read_tolerance(folder), limit);
    }
    return std::nullopt;
} catch (const std::exception& error) {
    return error.what();
}

int run_tests(const Arguments& arguments) {
    const ol::Options options = executor_options(arguments);
    const ol::RunOptions limit = run_options(arguments);
    const std::vector<std::string> skip = read_patterns(arguments.all("--skip"));
    const std::vector<std::string> only = read_patterns(arguments.all("--only"));
    int passed = 0;
    int failed = 0;
    int skipped = 0;
    const std::vector<fs::path> cases = find_cases(arguments.operands());
    Progress progress("testing");
    for (const fs::path& folder : cases) {
        progress.update(passed + failed + skipped, static_cast<double>(cases.size()), folder.filename().string());
        if (matches_any(folder, skip) || (!only.empty() && !matches_any(folder, only))) {
            ++skipped;
            continue;
        }
        if (arguments.has("--verbose")) {
            print_line(paint(Style::Faint, "RUN") + "  " + ol::escape_for_terminal(folder.string()));
        }
        std::fflush(stdout);
        const std::optional<std::string> reason = run_case(folder, arguments, options, limit);
        ++(reason ? failed : passed);
        if (reason) {
            print_line(paint(Style::Bad, "FAIL") + ' ' + ol::escape_for_terminal(folder.string() + ": " + *reason));
        }
    }
    if (skipped > 0) {
        print_line(paint(Style::Warning, std::to_string(skipped) + " skipped"));
    }
    const std::string counts = std::to_string(passed) + " passed, " + std::to_string(failed) + " failed";
    print_line(paint(failed > 0 ? Style::Bad : Style::Good, counts));
    return failed > 0 ? 1 : 0;
}

}  // namespace

Command test_command() {
    return {"test", "PATH ...", "Runs every backend-test case under the paths.",
            with_executor_options({
                {"--skip", "PATTERN", "Leave out the cases so named (* is any text), or those that this file lists."},
                {"--only", "PATTERN", "Leave out all other cases. Both may be repeated."},
                {"--verbose", "", "Name each case before it runs."},
                timeout_option,
            }),
            run_tests};
}

}  // namespace cli
