// What the commands that write a model share: the options for its file and its weights.
#pragma once

#include <onnxlite/toolkit.hpp>

#include <string>
#include <vector>

#include "arguments.hpp"
#include "opening.hpp"
#include "read_files.hpp"
#include "running.hpp"
#include "terminal.hpp"

namespace cli {

inline constexpr Option pin_option{"--shape", "NAME=1x3x224x224", "Fix an input's shape first. May be repeated."};

/// The model of the first operand, with the shapes that --shape gives.
inline onnxlite::edit::Document open_with_shapes(const Arguments& arguments) {
    const onnxlite::Model model = open_model(arguments.operands()[0], arguments);
    onnxlite::edit::Document document(model);
    for (const auto& [name, shape] : read_shapes(model, arguments)) {
        document.set_input_shape(name, {shape.begin(), shape.end()}).value();
    }
    return document;
}

/// Adds -o and the options for external data.
inline std::vector<Option> with_save_options(std::vector<Option> options) {
    options.push_back({"-o", "FILE", "The model to write. It may be the one that is read."});
    options.push_back({"--external-data", "", "Put the weights in FILE.data. That happens anyway past 2 GB."});
    options.push_back({"--data-file", "NAME", "The same, with another name for that file."});
    options.push_back({"--inline-data", "", "Put the weights inside FILE, also those that were external."});
    return options;
}

/// Where a model goes. Make it before the work starts, so that wrong usage is reported at once.
class Destination {
public:
    explicit Destination(const Arguments& arguments) : path_(arguments.required("-o")) {
        // The library guards the model and its data, since a model may replace itself.
        ReadFiles(arguments).refuse(path_);
        options_.on_message = [](std::string_view message) { show_warning(onnxlite::MessageLevel::Warning, message); };
        const bool is_external = arguments.has("--external-data") || arguments.has("--data-file");
        if (is_external && arguments.has("--inline-data")) {
            throw UsageError("--inline-data goes with neither --external-data nor --data-file");
        }
        if (is_external) {
            options_.weights = onnxlite::edit::WeightPlace::External;
            options_.data_file = arguments.get("--data-file").value_or("");
        } else if (arguments.has("--inline-data")) {
            options_.weights = onnxlite::edit::WeightPlace::Inside;
        }
    }

    const std::string& path() const { return path_; }

    void save(const onnxlite::edit::Document& document) const { document.save(path_, options_).value(); }

private:
    std::string path_;
    onnxlite::edit::SaveOptions options_;
};

}  // namespace cli
