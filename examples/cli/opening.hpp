// Opens a model as the options that every command has say.
#pragma once

#include <onnxlite/toolkit.hpp>

#include <string_view>

#include "arguments.hpp"

namespace cli {

inline constexpr Option open_options[] = {
    {"--read-into-memory", "", "Read the model and its external data, and map no file."},
    {"--allow-external-data-anywhere", "", "Let a model that you trust read files outside its folder."},
};

inline onnxlite::Result<onnxlite::Model> try_to_open_model(std::string_view path, const Arguments& arguments) {
    const onnxlite::OpenOptions options{
        .read_into_memory = arguments.has("--read-into-memory"),
        .allow_external_data_anywhere = arguments.has("--allow-external-data-anywhere")};
    return onnxlite::Model::open(path, options);
}

inline onnxlite::Model open_model(std::string_view path, const Arguments& arguments) {
    return try_to_open_model(path, arguments).value();
}

}  // namespace cli
