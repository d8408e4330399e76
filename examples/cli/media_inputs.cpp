// What pictures and sounds share on their way to an input: options, recognition and element types.
#include "media_inputs.hpp"

#include <cmath>
#include <fstream>

#include "../media/formats.hpp"
#include "running.hpp"
#include "text.hpp"

namespace cli {
namespace {

std::string first_bytes_of(const std::string& path) {
    std::string bytes(media::signature_size, '\0');
    if (std::error_code ignored; fs::is_regular_file(path_of(path), ignored)) {  // A pipe could block.
        std::ifstream(path_of(path), std::ios::binary).read(bytes.data(), std::ssize(bytes));
    }
    return bytes;
}

InputForm form_of(const ol::ValueInfoView& input) {
    InputForm form{std::string(input.name()), input.type().data_type(), std::nullopt};
    if (input.type().has_shape()) {
        form.shape.emplace();
        for (const ol::DimensionView dimension : input.type().shape()) {
            form.shape->push_back(dimension.value().value_or(0) > 0 ? *dimension.value() : -1);
        }
    }
    return form;
}

template <class Element>
ol::Tensor converted_tensor(std::span<const float> values, const ol::Shape& shape) {
    std::vector<Element> elements;
    elements.reserve(values.size());
    for (const double value : values) {
        if constexpr (std::is_integral_v<Element>) {
            // Beyond 2^53 the largest integer is not a double.
            const double most = std::min(static_cast<double>(std::numeric_limits<Element>::max()), 0x1p53);
            const auto least = static_cast<double>(std::numeric_limits<Element>::min());
            elements.push_back(
                static_cast<Element>(std::isnan(value) ? 0 : std::clamp(std::round(value), least, most)));
        } else {
            elements.push_back(static_cast<Element>(value));
        }
    }
    return ol::Tensor::copy_of({elements, shape}).value();
}

}  // namespace

std::vector<Option> with_media_options(std::vector<Option> options) {
    options.insert(
        options.end(),
        {
            {"--size", "WxH", "A picture's size, where the model leaves it free (default: the picture's own)."},
            {"--resize", "stretch|crop|pad", "How a picture of other proportions gets its size (default: stretch)."},
            {"--layout", "nchw|nhwc", "Whether channels come first or last (default: as the input's shape suggests)."},
            {"--channels", "rgb|bgr|gray|rgba|bgra", "A picture's channels (default: by their number in the input)."},
            {"--scale", "S", "Multiplies bytes (default: 1/255; 1 for integers) or samples (default: 1)."},
            {"--mean", "M[,M,M]", "Is then subtracted from a picture: one number, or one for each channel."},
            {"--std", "D[,D,D]", "Then divides a picture: one number, or one for each channel."},
            {"--normalize", "imagenet|signed|unit|none", "Sets those three: ImageNet's, -1 to 1, 0 to 1, 0 to 255."},
            {"--sample-rate", "HZ", "Resamples a sound (default: it keeps its rate)."},
        });
    return options;
}

std::optional<MediaInput> read_media(const std::string& path, const ol::Model& model, const ol::ValueInfoView& input,
                                     const Arguments& arguments) {
    const std::string start = first_bytes_of(path);
    const bool is_picture = !media::picture_format(start).empty();
    if (!is_picture && !media::is_sound(start)) {
        return std::nullopt;
    }
    if (!input.is_present()) {
        return MediaInput();  // The executor says which names there are.
    }
    const InputForm form = form_of(input);
    return is_picture ? read_picture_input(path, model, form, arguments) : read_sound_input(path, form, arguments);
}

std::vector<float> number_list(const Arguments& arguments, const std::string& option, size_t count) {
    const std::optional<std::string> text = arguments.get(option);
    std::vector<float> numbers;
    for (const std::string& part : split(text.value_or(""), ',')) {
        const std::vector<std::string> terms = split(part, '/');
        const auto term = [&](size_t index) { return parse_number<double>(terms[index]).value_or(NAN); };
        const double number = terms.size() == 1 ? term(0) : (terms.size() == 2 ? term(0) / term(1) : NAN);
        if (!(std::abs(number) <= std::numeric_limits<float>::max())) {
            throw UsageError(option + " takes numbers such as 0.5 or 1/255, not '" + part + "'");
        }
        numbers.push_back(static_cast<float>(number));
    }
    if (text && numbers.size() != 1 && numbers.size() != count) {
        const std::string other = count > 1 ? ", or one for each of the " + std::to_string(count) + " channels" : "";
        throw UsageError(option + " takes one number" + other + ", not '" + *text + "'");
    }
    return numbers.size() == 1 ? std::vector(count, numbers[0]) : numbers;
}

std::vector<float> interleaved(std::span<const float> planes, size_t channels) {
    std::vector<float> values(planes.size());
    for (size_t at = 0; at < values.size(); ++at) {
        values[at] = planes[at % channels * (planes.size() / channels) + at / channels];
    }
    return values;
}

ol::Tensor tensor_for(const InputForm& form, std::span<const float> values, const ol::Shape& shape) {
    switch (form.type) {
        case ol::DataType::Float:
            return ol::Tensor::copy_of({values, shape}).value();
        case ol::DataType::Double:
            return converted_tensor<double>(values, shape);
        case ol::DataType::Float16:
            return converted_tensor<ol::Float16>(values, shape);
        case ol::DataType::BFloat16:
            return converted_tensor<ol::BFloat16>(values, shape);
        case ol::DataType::UInt8:
            return converted_tensor<uint8_t>(values, shape);
        case ol::DataType::Int8:
            return converted_tensor<int8_t>(values, shape);
        case ol::DataType::Int16:
            return converted_tensor<int16_t>(values, shape);
        case ol::DataType::Int32:
            return converted_tensor<int32_t>(values, shape);
        case ol::DataType::Int64:
            return converted_tensor<int64_t>(values, shape);
        default:
            throw Failure(join({"the input '", form.name, "' takes ", ol::name_of(form.type),
                                ", which no picture or sound can be made into"},
                               ""));
    }
}

}  // namespace cli
