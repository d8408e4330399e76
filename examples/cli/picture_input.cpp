// Makes an input of a picture. An option wins over the model's metadata, and that over the default.
#include <climits>

#include "../media/files.hpp"
#include "../media/picture.hpp"
#include "media_inputs.hpp"
#include "modules.hpp"
#include "text.hpp"

namespace cli {
namespace {

constexpr std::pair<std::string_view, ol::PixelFormat> pixel_formats[] = {
    {"gray", ol::PixelFormat::Gray}, {"rgb", ol::PixelFormat::Rgb},   {"bgr", ol::PixelFormat::Bgr},
    {"rgba", ol::PixelFormat::Rgba}, {"bgra", ol::PixelFormat::Bgra},
};

/// Where a picture's axes stand in an input. A batch before them must be 1.
struct PictureAxes {
    ol::Shape shape;  ///< Always with a batch and channels. A free size is -1.
    bool channels_last = false;

    int64_t& channels() { return shape[channels_last ? 3 : 1]; }
    int64_t& height() { return shape[channels_last ? 1 : 2]; }
    int64_t& width() { return shape[channels_last ? 2 : 3]; }
};

bool is_channel_count(int64_t size) {
    return size == 1 || size == 3 || size == 4;
}

PictureAxes find_picture_axes(const InputForm& form, const Arguments& arguments) {
    const ol::Shape declared = form.shape.value_or(ol::Shape{1, -1, -1, -1});
    const int rank = declared.rank();
    PictureAxes axes{{1, 1, 1, 1}};
    for (int axis = 1; axis <= std::min(rank, 4); ++axis) {
        axes.shape[4 - axis] = declared[rank - axis];
    }
    // In [batch, 28, 28] the batch stands where one channel would.
    if (rank == 3 && !is_channel_count(declared[2]) && declared[0] < 0 && declared[1] > 0 &&
        !arguments.has("--channels")) {
        axes.shape[1] = 1;
    }
    const bool looks_last = !is_channel_count(axes.shape[1]) && is_channel_count(axes.shape[3]);
    axes.channels_last = rank > 2 && arguments.get("--layout").value_or(looks_last ? "nhwc" : "nchw") == "nhwc";
    const bool has_channels = axes.channels() < 0 || is_channel_count(axes.channels());
    const bool is_row = rank == 2 && axes.height() <= 1 && axes.width() > 0;
    const bool fits = axes.shape[0] <= 1 && std::max(axes.height(), axes.width()) <= INT_MAX;
    if (rank < 2 || rank > 4 || is_row || !has_channels || !fits) {
        throw Failure("the input '" + form.name + "' has the shape " + list_text(declared) +
                      ", which is not that of one picture with 1, 3 or 4 channels " +
                      (axes.channels_last ? "last" : "first"));
    }
    return axes;
}

/// ONNX's metadata on images ignores case.
std::string image_metadata(const ol::Model& model, std::string_view key) {
    for (const ol::EntryView entry : model.metadata()) {
        if (lower_case(entry.key()) == key) {
            return lower_case(entry.value());
        }
    }
    return {};
}

std::pair<std::string_view, ol::PixelFormat> choose_pixel_format(const ol::Model& model, int64_t count,
                                                                 const Arguments& arguments) {
    const std::optional<std::string> given = arguments.get("--channels");
    const std::string usual = count == 1 ? "gray8" : (count == 4 ? "rgba8" : "rgb8");
    for (const std::string& wanted : {given ? *given + "8" : image_metadata(model, "image.bitmappixelformat"), usual}) {
        for (const auto& entry : pixel_formats) {
            if (std::string(entry.first) + "8" == wanted && (count < 0 || count == ol::channel_count(entry.second))) {
                return entry;
            }
        }
        if (given) {
            break;
        }
    }
    throw Failure("--channels " + *given + " does not fit an input with " + std::to_string(count) + " channel(s)");
}

std::string usual_normalization(const ol::Model& model, const InputForm& form) {
    const std::string range = image_metadata(model, "image.nominalpixelrange");
    if (!ol::is_floating_point(form.type) || range == "nominalrange_0_255") {
        return "none";
    }
    return range == "normalized_1_1" ? "signed" : "unit";
}

ol::Normalization named_normalization(const std::string& name, ol::PixelFormat format) {
    if (name == "imagenet" && format == ol::PixelFormat::Rgb) {
        return {.format = format, .mean = {0.485F, 0.456F, 0.406F}, .deviation = {0.229F, 0.224F, 0.225F}};
    }
    if (name == "imagenet" && format == ol::PixelFormat::Bgr) {
        return {.format = format, .mean = {0.406F, 0.456F, 0.485F}, .deviation = {0.225F, 0.224F, 0.229F}};
    }
    if (name == "imagenet") {
        throw Failure("--normalize imagenet needs three channels");
    }
    if (name == "signed") {
        return {.format = format, .mean = {0.5, 0.5, 0.5, 0.5}, .deviation = {0.5, 0.5, 0.5, 0.5}};
    }
    return {.format = format, .scale = name == "none" ? 1 : 1.0F / 255};
}

ol::Normalization choose_normalization(const ol::Model& model, const InputForm& form, ol::PixelFormat format,
                                       const Arguments& arguments) {
    const std::string name = arguments.get("--normalize").value_or(usual_normalization(model, form));
    ol::Normalization normalization = named_normalization(name, format);
    if (form.type == ol::DataType::Int8 && !arguments.has("--normalize") && !arguments.has("--scale")) {
        normalization.mean.fill(128);
    }
    const auto channels = static_cast<size_t>(ol::channel_count(format));
    std::ranges::copy(number_list(arguments, "--scale", 1), &normalization.scale);
    std::ranges::copy(number_list(arguments, "--mean", channels), normalization.mean.begin());
    std::ranges::copy(number_list(arguments, "--std", channels), normalization.deviation.begin());
    return normalization;
}

media::Picture load_picture(const std::string& path, bool with_alpha) {
    media::Pixels pixels = media::decode_file(
        path, [&](std::string file) { return picture_module().decode(std::move(file), {.with_alpha = with_alpha}); });
    return {pixels.width, pixels.height, with_alpha ? ol::PixelFormat::Rgba : ol::PixelFormat::Rgb,
            std::move(pixels.bytes)};
}

/// Fills in a free width and height. If only one is free, it keeps the picture's proportions.
void choose_picture_size(PictureAxes& axes, const media::Picture& picture, const Arguments& arguments) {
    if (const auto text = arguments.get("--size")) {
        const std::vector<std::string> parts = split(*text, 'x');
        const int width = parts.size() == 1 || parts.size() == 2 ? parse_number<int>(parts[0]).value_or(0) : 0;
        const int height = width > 0 ? parse_number<int>(parts.back()).value_or(0) : 0;
        if (height <= 0) {
            throw UsageError("--size takes a width and a height as in 640x480, not '" + *text + "'");
        }
        if ((axes.width() > 0 && axes.width() != width) || (axes.height() > 0 && axes.height() != height)) {
            throw Failure("--size " + *text + " differs from a size that the model fixes in " + list_text(axes.shape));
        }
        axes.width() = width;
        axes.height() = height;
    }
    const auto in_proportion = [](int64_t fixed, int64_t own, int64_t other) {
        return fixed < 0 ? own : std::clamp<int64_t>((own * fixed + other / 2) / other, 1, INT_MAX);
    };
    const int64_t width = axes.width();
    axes.width() = width > 0 ? width : in_proportion(axes.height(), picture.width, picture.height);
    axes.height() = axes.height() > 0 ? axes.height() : in_proportion(width, picture.height, picture.width);
}

media::Picture resized_picture(const media::Picture& picture, PictureAxes axes, const std::string& method) {
    constexpr int64_t most_pixels = int64_t{1} << 30;
    if (axes.width() * axes.height() > most_pixels) {
        throw Failure("a picture of the shape " + list_text(axes.shape) + " would have more than 2^30 pixels");
    }
    const auto width = static_cast<int>(axes.width());
    const auto height = static_cast<int>(axes.height());
    if (method == "crop") {
        return media::crop(picture, width, height);
    }
    return method == "pad" ? media::pad(picture, width, height) : media::stretch(picture, width, height);
}

std::string normalization_text(const ol::Normalization& normalization) {
    const auto list = [&](const std::array<float, 4>& numbers) {
        std::vector<std::string> parts;
        for (const float number :
             std::span(numbers).first(static_cast<size_t>(ol::channel_count(normalization.format)))) {
            parts.push_back(with_digits(number, 6));
        }
        return std::ranges::count(parts, parts[0]) == std::ssize(parts) ? parts[0] : join(parts, ",");
    };
    const std::string scale = normalization.scale == 1.0F / 255 ? "1/255" : with_digits(normalization.scale, 6);
    return join({"--scale", scale, "--mean", list(normalization.mean), "--std", list(normalization.deviation)}, " ");
}

}  // namespace

MediaInput read_picture_input(const std::string& path, const ol::Model& model, const InputForm& form,
                              const Arguments& arguments) {
    PictureAxes axes = find_picture_axes(form, arguments);
    const auto [format_name, format] = choose_pixel_format(model, axes.channels(), arguments);
    const ol::Normalization normalization = choose_normalization(model, form, format, arguments);
    axes.shape[0] = 1;
    axes.channels() = ol::channel_count(format);

    const media::Picture original = load_picture(path, axes.channels() == 4);
    choose_picture_size(axes, original, arguments);
    const std::string method = arguments.get("--resize").value_or("stretch");
    const media::Picture picture = resized_picture(original, axes, method);
    const ol::Tensor planes = ol::image_to_tensor(picture.pixels, picture.layout(), normalization).value();

    const ol::Shape shape = std::span(axes.shape).last(static_cast<size_t>(form.shape ? form.shape->rank() : 4));
    const std::span<const float> values = planes.as<float>();
    const auto channels = static_cast<size_t>(axes.channels());
    return {
        axes.channels_last ? tensor_for(form, interleaved(values, channels), shape) : tensor_for(form, values, shape),
        join({"a picture of", std::to_string(original.width) + "x" + std::to_string(original.height), "with --resize",
              method, "--layout", axes.channels_last ? "nhwc" : "nchw", "--channels", format_name,
              normalization_text(normalization)},
             " ")};
}

}  // namespace cli
