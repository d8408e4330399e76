// Makes a model's input of a picture or a sound, as the options and the input's declaration say.
#pragma once

#include <onnxlite/toolkit.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "arguments.hpp"

namespace cli {

namespace ol = onnxlite;

struct MediaInput {
    ol::Tensor tensor;
    std::string note;  ///< What was done to the file, since much of it may have been assumed.
};

/// What the model declares of an input.
struct InputForm {
    std::string name;
    ol::DataType type = ol::DataType::Undefined;
    std::optional<ol::Shape> shape;  ///< A free size is -1.
};

/// Adds --size, --mean and the others that these functions read.
std::vector<Option> with_media_options(std::vector<Option> options);

/// Nothing if the file holds neither a picture nor a sound.
std::optional<MediaInput> read_media(const std::string& path, const ol::Model& model, const ol::ValueInfoView& input,
                                     const Arguments& arguments);

MediaInput read_picture_input(const std::string& path, const ol::Model& model, const InputForm& form,
                              const Arguments& arguments);
MediaInput read_sound_input(const std::string& path, const InputForm& form, const Arguments& arguments);

/// The finite numbers of an option that lists them with commas; none if it is not given.
std::vector<float> number_list(const Arguments& arguments, const std::string& option, size_t count);

/// From one channel after another to the channels side by side.
std::vector<float> interleaved(std::span<const float> planes, size_t channels);

/// Converts to the input's element type. Integers are rounded and clamped.
ol::Tensor tensor_for(const InputForm& form, std::span<const float> values, const ol::Shape& shape);

}  // namespace cli
