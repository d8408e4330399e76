// What the commands that run a model share: their options, and the reading of inputs and expected outputs.
#include "running.hpp"

#include <fstream>
#include <iterator>
#include <set>

#include "media_inputs.hpp"
#include "text.hpp"

namespace cli {
namespace {

/// `PREFIX_0.pb` and so on. A gap in the numbers shows as a file that cannot be opened.
std::vector<std::string> numbered_files(const fs::path& folder, const std::string& prefix) {
    if (!fs::is_directory(folder)) {
        throw Failure("there is no folder '" + folder.string() + "'");
    }
    std::vector<std::string> paths;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::string stem = entry.path().stem().string();
        if (entry.path().extension() == ".pb" && stem.starts_with(prefix) &&
            parse_number<size_t>(stem.substr(prefix.size()))) {
            paths.push_back((folder / (prefix + std::to_string(paths.size()) + ".pb")).string());
        }
    }
    return paths;
}

ol::ValueInfoView find_input(const ol::Model& model, std::string_view name) {
    for (const ol::ValueInfoView input : model.graph().inputs()) {
        if (input.name() == name) {
            return input;
        }
    }
    return {};
}

/// The number after `"key":` in a flat JSON object.
double json_number(const std::string& json, const std::string& key, double fallback, const fs::path& file) {
    const size_t at = json.find('"' + key + '"');
    if (at == std::string::npos) {
        return fallback;
    }
    const size_t start = std::min(json.find_first_not_of(": \t\r\n", at + key.size() + 2), json.size());
    const auto number = parse_number<double>(json.substr(start, json.find_first_of(",} \t\r\n", start) - start));
    if (!number || !(*number >= 0)) {
        throw Failure("'" + key + "' in '" + file.string() + "' is not a number from 0 up");
    }
    return *number;
}

/// Splits NAME=REST. Either side may itself hold '=', so the names of the model's inputs decide. Without any '=',
/// the name is that of the only required input.
std::pair<std::string, std::string> split_at_input_name(const ol::Model& model, const std::string& text) {
    const size_t first = text.find('=');
    if (first == std::string::npos) {
        const std::vector<ol::ValueInfoView> required = required_inputs(model);
        if (required.size() != 1) {
            throw UsageError("'" + text + "' must begin with an input's name and '='");
        }
        return {std::string(required[0].name()), text};
    }
    size_t equals = first;
    while (equals != std::string::npos && !find_input(model, text.substr(0, equals)).is_present()) {
        equals = text.find('=', equals + 1);
    }
    equals = equals != std::string::npos ? equals : first;
    return {text.substr(0, equals), text.substr(equals + 1)};
}

/// Only a .pb file is known by its name: it has no signature.
MediaInput read_input_file(const ol::Model& model, const std::string& name, const std::string& path,
                           const Arguments& arguments) {
    const ol::ValueInfoView input = find_input(model, name);
    if (path.ends_with(".pb")) {
        return {ol::load_pb(path, input.type().data_type()).value().value, {}};
    }
    if (std::optional<MediaInput> media = read_media(path, model, input, arguments)) {
        return *media;
    }
    const ol::Result<ol::Tensor> array = ol::load_npy(path);
    if (!array && array.error().code() == ol::ErrorCode::Malformed && !path.ends_with(".npy")) {
        throw Failure(join({array.error().message(), "; an input is a .npy, .pb, PNG, JPEG or WAV file"}, ""));
    }
    return {array.value(), {}};
}

}  // namespace

std::vector<Option> with_executor_options(std::vector<Option> options) {
    options.push_back({"--threads", "N", "How many threads compute (default: 1; 0 for one per processor)."});
    options.push_back(
        {"--isa", "NAME", "scalar, sse2, avx2, avx512, neon or simd128 (default: the best that is here)."});
    options.push_back({"--no-optimize", "", "Run the graph as it is written, with nothing fused."});
    options.push_back({"--seed", "N", "Seeds the random operators that have no seed of their own."});
    return options;
}

ol::Options executor_options(const Arguments& arguments) {
    ol::Options options;
    options.threads = arguments.number("--threads", 1);
    options.optimize = !arguments.has("--no-optimize");
    options.seed = arguments.number("--seed", options.seed);
    if (const auto name = arguments.get("--isa")) {
        check_choice("--isa", *name, "scalar|sse2|avx2|avx512|neon|simd128");
        options.isa = ol::isa_from_name(*name);
        if (!ol::is_supported(*options.isa)) {
            throw Failure(join({*name, "is not available here; the best is", ol::name_of(ol::best_isa())}, " "));
        }
    }
    return options;
}

ol::RunOptions run_options(const Arguments& arguments) {
    ol::RunOptions options;
    if (arguments.has(timeout_option.name)) {
        options.timeout_seconds = arguments.number(timeout_option.name, 0.0);
    }
    return options;
}

std::string_view level_name(ol::MessageLevel level) {
    if (level == ol::MessageLevel::Info) {
        return "info";
    }
    return level == ol::MessageLevel::Warning ? "warning" : "error";
}

void show_warning(ol::MessageLevel level, std::string_view message) {
    if (level != ol::MessageLevel::Info) {
        const std::string label = paint(Style::Warning, join({"onnxlite: ", level_name(level), ":"}, ""), stderr);
        print_line(label + ' ' + ol::escape_for_terminal(message), stderr);
    }
}

std::vector<ol::ValueInfoView> required_inputs(const ol::Model& model) {
    std::set<std::string_view> initialized;
    for (const ol::StoredTensorView tensor : model.graph().initializers()) {
        initialized.insert(tensor.name());
    }
    for (const ol::SparseTensorView tensor : model.graph().sparse_initializers()) {
        initialized.insert(tensor.name());
    }
    std::vector<ol::ValueInfoView> inputs;
    for (const ol::ValueInfoView input : model.graph().inputs()) {
        if (!initialized.contains(input.name())) {
            inputs.push_back(input);
        }
    }
    return inputs;
}

Values read_data_set(const ol::Model& model, const fs::path& folder) {
    const std::vector<ol::ValueInfoView> required = required_inputs(model);
    Values values;
    for (const std::string& path : numbered_files(folder, "input_")) {
        const ol::ValueInfoView input = values.size() < required.size() ? required[values.size()] : ol::ValueInfoView();
        ol::StoredValue stored = ol::load_pb(path, input.type().data_type()).value();
        if (stored.name.empty() && !input.is_present()) {
            throw Failure("'" + path + "' has no name, and the model needs only " + std::to_string(required.size()) +
                          " input(s)");
        }
        if (stored.name.empty()) {
            stored.name = input.name();
        }
        values.push_back(std::move(stored));
    }
    return values;
}

Values read_expected_outputs(const ol::Outputs& actual, const fs::path& folder) {
    const std::vector<std::string> paths = numbered_files(folder, "output_");
    if (paths.size() != actual.size()) {
        throw Failure("'" + folder.string() + "' has " + std::to_string(paths.size()) + " output(s), the model " +
                      std::to_string(actual.size()));
    }
    Values values;
    for (const ol::Tensor& output : actual) {
        values.push_back(ol::load_pb(paths[values.size()], output.type()).value());
    }
    return values;
}

Tolerance read_tolerance(const fs::path& case_folder) {
    const fs::path file = case_folder / "data.json";
    std::ifstream stream(file);
    const std::string json(std::istreambuf_iterator<char>(stream), {});
    const Tolerance defaults{1e-3, 1e-7};
    return {json_number(json, "rtol", defaults.relative, file), json_number(json, "atol", *defaults.absolute, file)};
}

Values read_inputs(const ol::Model& model, const Arguments& arguments, std::vector<std::string>* notes) {
    const auto folder = arguments.get("--data-set");
    Values values = folder ? read_data_set(model, path_of(*folder)) : Values();
    for (const std::string& text : arguments.all("--input")) {
        const auto given = split_at_input_name(model, text);
        MediaInput input = read_input_file(model, given.first, given.second, arguments);
        if (notes != nullptr && !input.note.empty()) {
            notes->push_back("input " + given.first + ": " + type_and_shape(input.tensor) + " from " + input.note);
        }
        std::erase_if(values, [&](const ol::StoredValue& value) { return value.name == given.first; });
        values.push_back({given.first, std::move(input.tensor)});
    }
    return values;
}

std::map<std::string, ol::Shape> read_shapes(const ol::Model& model, const Arguments& arguments) {
    std::map<std::string, ol::Shape> shapes;
    for (const std::string& text : arguments.all("--shape")) {
        const auto [name, sizes] = split_at_input_name(model, text);
        std::vector<std::string_view> names;
        for (const ol::ValueInfoView input : required_inputs(model)) {
            names.push_back(input.name());
        }
        if (std::ranges::find(names, name) == names.end()) {
            throw Failure("the model needs no input '" + name + "'; it needs '" + join(names, "', '") + "'" +
                          did_you_mean(name, names));
        }
        ol::Shape shape;
        for (const std::string& size : split(sizes, sizes.find(',') != std::string::npos ? ',' : 'x')) {
            shape.push_back(parse_number<int64_t>(size).value_or(-1));
        }
        if (!shape.is_valid()) {
            throw UsageError("--shape takes sizes as in 1x3x224x224, not '" + sizes + "'");
        }
        shapes[name] = shape;
    }
    return shapes;
}

std::vector<ol::NamedTensor> as_named_tensors(const Values& values) {
    std::vector<ol::NamedTensor> named;
    for (const ol::StoredValue& value : values) {
        named.push_back({value.name, value.value.view()});
    }
    return named;
}

}  // namespace cli
