// Converts between interleaved 8-bit images and the normalised planes of floats that models take.
#pragma once

#include <array>
#include <span>

#include "onnxlite/core/tensor.hpp"

namespace onnxlite {

/// A pixel's channels, in their order. Colour becomes gray with the weights of ITU-R BT.601. Alpha is dropped where
/// the target has none, and opaque where the source has none.
enum class PixelFormat : uint8_t { Gray, Rgb, Bgr, Rgba, Bgra };

constexpr int channel_count(PixelFormat format) {
    const bool has_alpha = format == PixelFormat::Rgba || format == PixelFormat::Bgra;
    return format == PixelFormat::Gray ? 1 : (has_alpha ? 4 : 3);
}

/// How an image lies in memory: rows from the top, each pixel's channels side by side.
struct ImageLayout {
    int width = 0;
    int height = 0;
    PixelFormat format = PixelFormat::Rgb;
    size_t row_stride = 0;  ///< Bytes from one row to the next; 0 for rows without padding.
};

/// What a model's planes hold: `(byte * scale - mean) / deviation`, with the means and deviations in planes' order.
struct Normalization {
    PixelFormat format = PixelFormat::Rgb;
    float scale = 1.0F / 255;
    std::array<float, 4> mean = {0, 0, 0, 0};
    std::array<float, 4> deviation = {1, 1, 1, 1};
};

/// A float tensor of shape [1, channels, height, width].
ONNXLITE_ONCE Result<Tensor> image_to_tensor(std::span<const uint8_t> pixels, const ImageLayout& layout,
                                             const Normalization& normalization = {});

/// The same into exactly channels * height * width floats of the caller's. Allocates nothing.
ONNXLITE_ONCE Result<void> image_to_planes(std::span<const uint8_t> pixels, const ImageLayout& layout,
                                           std::span<float> planes, const Normalization& normalization = {});

/// From floats of shape [1, channels, height, width] or [channels, height, width] to bytes of shape
/// [height, width, channels of `format`]. Values are rounded and clamped; NaN becomes 0.
ONNXLITE_ONCE Result<Tensor> tensor_to_image(const TensorView& tensor, PixelFormat format = PixelFormat::Rgb,
                                             const Normalization& normalization = {});

/// The same into an image of the caller's, whose padding stays as it is. Allocates nothing.
ONNXLITE_ONCE Result<void> planes_to_image(std::span<const float> planes, std::span<uint8_t> pixels,
                                           const ImageLayout& layout, const Normalization& normalization = {});

}  // namespace onnxlite
