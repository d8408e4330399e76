// What the commands that run a model share: their options, and the reading of inputs and expected outputs.
#pragma once

#include <onnxlite/toolkit.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "values.hpp"

namespace cli {

namespace fs = std::filesystem;

/// Arguments are UTF-8, which a path does not assume of a plain string on Windows.
inline fs::path path_of(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

using Values = std::vector<ol::StoredValue>;

inline constexpr Option input_option{"--input", "NAME=FILE",
                                     "An input: .npy, .pb, a picture or a sound. May be repeated."};
inline constexpr Option data_set_option{"--data-set", "DIR", "Take the inputs from DIR/input_K.pb."};
inline constexpr Option shape_option{"--shape", "NAME=1x3x224x224", "An input's shape. Other free dimensions are 1."};
inline constexpr Option timeout_option{"--timeout", "S", "Fail if a run takes more than S seconds."};

/// Adds --threads, --isa and the others that `executor_options` reads.
std::vector<Option> with_executor_options(std::vector<Option> options);

ol::Options executor_options(const Arguments& arguments);

/// What --timeout gives.
ol::RunOptions run_options(const Arguments& arguments);

std::string_view level_name(ol::MessageLevel level);

/// For `Options::on_message`: writes to standard error.
void show_warning(ol::MessageLevel level, std::string_view message);

/// The graph inputs that have no initializer, in the file's order.
std::vector<ol::ValueInfoView> required_inputs(const ol::Model& model);

/// Reads `input_K.pb`. One with a name feeds that input; one without feeds the K-th required input.
Values read_data_set(const std::vector<ol::ValueInfoView>& required, const fs::path& folder);

/// Reads `output_K.pb`. The actual outputs say which hold tensors and which containers.
Values read_expected_outputs(const ol::Outputs& actual, const fs::path& folder);

/// The `rtol` and `atol` of the case's data.json, or the defaults.
Tolerance read_tolerance(const fs::path& case_folder);

/// The inputs that --data-set and --input give; the second wins. `notes` gets a line on each picture and sound.
Values read_inputs(const ol::Model& model, const Arguments& arguments, std::vector<std::string>* notes = nullptr);

/// Those of `read_inputs`, and noise from --seed for the rest, in the shapes that --shape gives.
Values given_or_made_up_inputs(const ol::Model& model, const Arguments& arguments);

/// The shapes that --shape gives, by the name of a required input.
std::map<std::string, ol::Shape> read_shapes(const ol::Model& model, const Arguments& arguments);

/// The result points into `values`.
std::vector<ol::NamedTensor> as_named_tensors(const Values& values);

/// Calls `read` before the executor is made. A look at the model brings pages of its file into memory, up to 2 MB for
/// each tensor that it passes, and making the executor gives them back. A fault of the model is still reported first.
auto inputs_before_loading(const ol::Model& model, const ol::Options& options, const auto& read) {
    try {
        return read();
    } catch (const std::exception&) {
        ol::Executor<>::create(model, options).value();
        throw;
    }
}

}  // namespace cli
