// What the commands that run a model share: their options, and the reading of inputs and expected outputs.
#include "running.hpp"

#include <set>

#include "../media/files.hpp"
#include "../media/formats.hpp"
#include "devices.hpp"
#include "json.hpp"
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

Tolerance decode_tolerance(std::string file, Tolerance defaults) try {
    const Json json = Json::parse(media::decode_text(std::move(file)), nullptr, true, /*ignore_comments=*/true);
    if (!json.is_object()) {
        throw std::runtime_error(R"(it must hold an object, as in {"rtol": 1e-3, "atol": 1e-7})");
    }
    const auto number = [&](const std::string& key, double fallback) {
        const auto found = json.find(key);
        if (found != json.end() && !(found->is_number() && found->get<double>() >= 0)) {
            throw std::runtime_error(join({"'", key, "' is not a number from 0 up"}, ""));
        }
        return found != json.end() ? found->get<double>() : fallback;
    };
    return {number("rtol", defaults.relative), number("atol", *defaults.absolute)};
} catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw std::runtime_error(std::string(message.substr(message.find(' ') + 1)));  // Without the library's own code.
}

bool names_a_file(const std::string& text) {
    std::error_code ignored;
    return fs::exists(path_of(text), ignored);
}

/// Splits NAME=REST, where a model with one required input needs no name. Either side may itself hold '=', so the
/// names of the model's inputs decide, and among several readings the one whose rest `is_usable`.
std::pair<std::string, std::string> split_at_input_name(const ol::Model& model, const std::string& text,
                                                        bool (*is_usable)(const std::string&)) {
    std::vector<std::pair<std::string, std::string>> readings;
    for (size_t equals = text.find('='); equals != std::string::npos; equals = text.find('=', equals + 1)) {
        if (find_input(model, text.substr(0, equals)).is_present()) {
            readings.emplace_back(text.substr(0, equals), text.substr(equals + 1));
        }
    }
    const size_t first = text.find('=');
    const std::vector<ol::ValueInfoView> required = required_inputs(model);
    const bool has_no_name = first == std::string::npos || is_usable(text);
    if (has_no_name && required.size() == 1) {
        readings.emplace_back(required[0].name(), text);
    }
    if (readings.empty() && has_no_name) {
        throw UsageError(join({"'", text, "' must begin with an input's name and '='"}, ""));
    }
    if (readings.empty()) {
        // With an unknown name, the caller says which there are. Where neither reading has a file, it is the path.
        const bool is_path =
            required.size() == 1 && !is_usable(text.substr(first + 1)) && text.find_first_of("/\\") < first;
        return is_path ? std::pair(std::string(required[0].name()), text)
                       : std::pair(text.substr(0, first), text.substr(first + 1));
    }
    const auto usable = std::ranges::find_if(readings, [&](const auto& reading) { return is_usable(reading.second); });
    return usable != readings.end() ? *usable : readings[0];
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
        throw Failure(join({array.error().message(), "; an input is a .npy or .pb file, a picture (",
                            media::picture_formats, ") or a sound (", media::sound_formats, ")"},
                           ""));
    }
    return {array.value(), {}};
}

}  // namespace

std::vector<Option> with_executor_options(std::vector<Option> options) {
    options.push_back({"--threads", "N", "How many threads compute (default: 1; 0 for one per processor)."});
    options.push_back(
        {"--isa", "NAME", "scalar, sse2, avx2, avx512, neon or simd128 (default: the best that is here)."});
    options.push_back(
        {"--precision", "NAME", "float, or half for 16-bit products where they are faster (default: float)."});
    options.push_back(device_option);
    options.push_back(pipeline_cache_option);
    options.push_back({"--no-optimize", "", "Run the graph as it is written, with nothing fused."});
    options.push_back({"--map-weights", "", "Use weights where they lie in the files, which must then not change."});
    options.push_back({"--seed", "N", "Seeds the random operators that have no seed of their own."});
    return options;
}

ol::Options executor_options(const Arguments& arguments) {
    ol::Options options;
    options.threads = arguments.number("--threads", 1);
    options.optimize = !arguments.has("--no-optimize");
    options.map_weights = arguments.has("--map-weights");
    options.seed = arguments.number("--seed", options.seed);
    if (const auto name = arguments.get("--precision")) {
        check_choice("--precision", *name, "float|half");
        options.precision = *name == "half" ? ol::Precision::Half : ol::Precision::Float;
    }
    if (const auto name = arguments.get("--isa")) {
        check_choice("--isa", *name, "scalar|sse2|avx2|avx512|neon|simd128");
        options.isa = ol::isa_from_name(*name);
        if (!ol::is_supported(*options.isa)) {
            throw Failure(join({*name, "is not available here; the best is", ol::name_of(ol::best_isa())}, " "));
        }
    }
    options.device = open_device(arguments);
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

Values read_data_set(const std::vector<ol::ValueInfoView>& required, const fs::path& folder) {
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
    const Tolerance defaults{1e-3, 1e-7};
    const auto decode = [&](std::string bytes) { return decode_tolerance(std::move(bytes), defaults); };
    return fs::exists(file) ? media::decode_file(file.string(), decode) : defaults;
}

Values read_inputs(const ol::Model& model, const Arguments& arguments, std::vector<std::string>* notes) {
    const auto folder = arguments.get("--data-set");
    Values values = folder ? read_data_set(required_inputs(model), path_of(*folder)) : Values();
    for (const std::string& text : arguments.all("--input")) {
        const auto given = split_at_input_name(model, text, names_a_file);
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
        const auto [name, sizes] = split_at_input_name(
            model, text, [](const std::string& rest) { return rest.find('=') == std::string::npos; });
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
