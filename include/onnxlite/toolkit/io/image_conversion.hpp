// The code behind image.hpp.
#pragma once

#include <limits>

#include "onnxlite/toolkit/io/image.hpp"

namespace onnxlite {
namespace detail {

/// Where red, green, blue or alpha (0 to 3) stands in a pixel. It is its own inverse, except for gray.
constexpr size_t place_of_color(PixelFormat format, size_t color) {
    const bool is_reversed = format == PixelFormat::Bgr || format == PixelFormat::Bgra;
    return format == PixelFormat::Gray ? 0 : (is_reversed && color < 3 ? 2 - color : color);
}

/// Calls `write(x, value)` with one channel of each pixel of a row in the format `to`, given `read(x, channel)` in
/// the format `from`. Values run from 0 to 255.
template <class Read, class Write>
void convert_image_row(PixelFormat from, PixelFormat to, size_t channel, size_t width, Read read, Write write) {
    if (to == PixelFormat::Gray && from != PixelFormat::Gray) {
        const size_t red = place_of_color(from, 0);
        for (size_t x = 0; x < width; ++x) {
            write(x, 0.299F * read(x, red) + 0.587F * read(x, size_t{1}) + 0.114F * read(x, 2 - red));
        }
        return;
    }
    const bool is_opaque = channel == 3 && channel_count(from) < 4;
    const size_t source = place_of_color(from, place_of_color(to, channel));
    for (size_t x = 0; x < width; ++x) {
        write(x, is_opaque ? 255.0F : read(x, source));
    }
}

ONNXLITE_LAZY uint8_t nearest_pixel_byte(float value) {
    const float clamped = value > 0 ? (value < 255 ? value : 255) : 0;
    return static_cast<uint8_t>(static_cast<int>(2 * clamped + 1) / 2);
}

/// The sizes of a conversion that has been checked.
struct ImageSizes {
    size_t width;
    size_t height;
    size_t channels;
    size_t stride;
    size_t planes;

    ONNXLITE_LAZY Shape planar_shape() const { return {1, planes, height, width}; }
};

ONNXLITE_LAZY Result<ImageSizes> check_image(size_t bytes, const ImageLayout& layout,
                                             const Normalization& normalization) {
    const int channels = channel_count(layout.format);
    if (!Shape{layout.height, layout.width, 4}.is_valid()) {
        return Error(ErrorCode::InvalidArgument, "there is no image of ", layout.width, " by ", layout.height,
                     " pixels");
    }
    const uint64_t row = static_cast<uint64_t>(layout.width) * static_cast<uint64_t>(channels);
    const uint64_t stride = layout.row_stride != 0 ? layout.row_stride : row;
    if (stride < row) {
        return Error(ErrorCode::InvalidArgument, "the row stride ", stride, " is less than a row's ", row, " bytes");
    }
    const auto height = static_cast<size_t>(layout.height);
    if (row > 0 && height > 0 && (row > bytes || height - 1 > (bytes - row) / stride)) {
        return Error(ErrorCode::InvalidArgument, bytes, " bytes are too few for ", height, " rows of ", row,
                     " bytes with a stride of ", stride);
    }
    const auto planes = static_cast<size_t>(channel_count(normalization.format));
    for (size_t plane = 0; plane < planes; ++plane) {
        if (normalization.deviation[plane] == 0 || normalization.scale == 0) {
            return Error(ErrorCode::InvalidArgument, "the scale, or the deviation of plane ", plane, ", is 0");
        }
    }
    return ImageSizes{static_cast<size_t>(layout.width), row > 0 ? height : 0, static_cast<size_t>(channels),
                      static_cast<size_t>(stride), planes};
}

ONNXLITE_LAZY Result<ImageSizes> check_image_and_planes(size_t bytes, size_t floats, const ImageLayout& layout,
                                                        const Normalization& normalization) {
    Result<ImageSizes> sizes = check_image(bytes, layout, normalization);
    if (sizes && static_cast<uint64_t>(sizes->planar_shape().count()) != floats) {
        return Error(ErrorCode::InvalidArgument, floats, " floats do not match the planes ", sizes->planar_shape());
    }
    return sizes;
}

}  // namespace detail

ONNXLITE_ONCE Result<void> image_to_planes(std::span<const uint8_t> pixels, const ImageLayout& layout,
                                           std::span<float> planes, const Normalization& normalization) {
    const auto checked = detail::check_image_and_planes(pixels.size(), planes.size(), layout, normalization);
    if (!checked) {
        return checked.error();
    }
    const detail::ImageSizes sizes = *checked;
    for (size_t y = 0; y < sizes.height; ++y) {
        const uint8_t* row = pixels.data() + y * sizes.stride;
        const auto read = [&](size_t x, size_t channel) {
            return static_cast<float>(row[x * sizes.channels + channel]);
        };
        for (size_t plane = 0; plane < sizes.planes; ++plane) {
            float* out = planes.data() + (plane * sizes.height + y) * sizes.width;
            const float factor = normalization.scale / normalization.deviation[plane];
            const float offset = normalization.mean[plane] / normalization.deviation[plane];
            const auto write = [=](size_t x, float value) { out[x] = value * factor - offset; };
            detail::convert_image_row(layout.format, normalization.format, plane, sizes.width, read, write);
        }
    }
    return {};
}

ONNXLITE_ONCE Result<void> planes_to_image(std::span<const float> planes, std::span<uint8_t> pixels,
                                           const ImageLayout& layout, const Normalization& normalization) {
    const auto checked = detail::check_image_and_planes(pixels.size(), planes.size(), layout, normalization);
    if (!checked) {
        return checked.error();
    }
    const detail::ImageSizes sizes = *checked;
    const float unscale = 1 / normalization.scale;
    for (size_t y = 0; y < sizes.height; ++y) {
        const auto read = [&](size_t x, size_t plane) {
            const float value = planes[(plane * sizes.height + y) * sizes.width + x];
            return (value * normalization.deviation[plane] + normalization.mean[plane]) * unscale;
        };
        for (size_t channel = 0; channel < sizes.channels; ++channel) {
            uint8_t* out = pixels.data() + y * sizes.stride + channel;
            const auto write = [&](size_t x, float value) {
                out[x * sizes.channels] = detail::nearest_pixel_byte(value);
            };
            detail::convert_image_row(normalization.format, layout.format, channel, sizes.width, read, write);
        }
    }
    return {};
}

ONNXLITE_ONCE Result<Tensor> image_to_tensor(std::span<const uint8_t> pixels, const ImageLayout& layout,
                                             const Normalization& normalization) {
    const Result<detail::ImageSizes> sizes = detail::check_image(pixels.size(), layout, normalization);
    if (!sizes) {
        return sizes.error();
    }
    Result<Tensor> tensor = Tensor::zeros(DataType::Float, {1, sizes->planes, layout.height, layout.width});
    if (tensor) {
        image_to_planes(pixels, layout, tensor->as_mutable<float>(), normalization).value();
    }
    return tensor;
}

ONNXLITE_ONCE Result<Tensor> tensor_to_image(const TensorView& tensor, PixelFormat format,
                                             const Normalization& normalization) {
    constexpr int64_t longest_side = std::numeric_limits<int>::max();
    const Shape& shape = tensor.shape();
    const int first = shape.rank() == 4 && shape[0] == 1 ? 1 : 0;
    const int planes = channel_count(normalization.format);
    if (tensor.type() != DataType::Float || !shape.is_valid() || shape.rank() != first + 3 || shape[first] != planes ||
        shape[first + 1] > longest_side || shape[first + 2] > longest_side) {
        return Error(ErrorCode::InvalidArgument, "an image needs float [1, ", planes, ", height, width], not ",
                     tensor.type(), " ", shape);
    }
    const ImageLayout layout{static_cast<int>(shape[first + 2]), static_cast<int>(shape[first + 1]), format};
    Result<Tensor> image = Tensor::zeros(DataType::UInt8, {layout.height, layout.width, channel_count(format)});
    if (!image) {
        return image;
    }
    const Result<void> done = planes_to_image(tensor.as<float>(), image->as_mutable<uint8_t>(), layout, normalization);
    return done ? image : done.error();
}

}  // namespace onnxlite
