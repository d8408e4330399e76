// A picture in memory, and ways to bring it to another size.
#pragma once

#include <onnxlite/toolkit.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace media {

/// Black at first.
struct Picture {
    int width = 0;
    int height = 0;
    onnxlite::PixelFormat format = onnxlite::PixelFormat::Rgb;
    std::vector<uint8_t> pixels = std::vector<uint8_t>(offset(0, height));

    onnxlite::ImageLayout layout() const { return {width, height, format}; }
    size_t channels() const { return static_cast<size_t>(onnxlite::channel_count(format)); }
    uint8_t* at(int x, int y) { return pixels.data() + offset(x, y); }
    const uint8_t* at(int x, int y) const { return pixels.data() + offset(x, y); }
    size_t offset(int x, int y) const { return static_cast<size_t>(int64_t{y} * width + x) * channels(); }
};

/// Keys' cubic with a = -0.5.
inline double cubic_weight(double distance) {
    const double x = std::abs(distance);
    if (x < 1) {
        return (1.5 * x - 2.5) * x * x + 1;
    }
    return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

/// Resamples the middle `kept` columns to `count`, and makes them rows: a second call does the other axis.
inline Picture resample_and_transpose(const Picture& source, double kept, int count) {
    Picture target{source.height, count, source.format};
    const double step = kept / count;
    const double spread = std::max(step, 1.0);  // When shrinking, every source pixel takes part.
    const size_t channels = source.channels();
    std::vector<double> weights;
    for (int column = 0; column < count; ++column) {
        const double center = (source.width - kept) / 2 + (column + 0.5) * step;
        const int first = std::max(0, static_cast<int>(std::lround(center - 2 * spread)));
        const int end = std::min(source.width, static_cast<int>(std::lround(center + 2 * spread)));
        double total = 0;
        weights.clear();
        for (int x = first; x < end; ++x) {
            total += weights.emplace_back(cubic_weight((x + 0.5 - center) / spread));
        }
        for (int y = 0; y < source.height; ++y) {
            for (size_t channel = 0; channel < channels; ++channel) {
                const uint8_t* taps = source.at(first, y) + channel;
                double sum = 0;
                for (size_t tap = 0; tap < weights.size(); ++tap) {
                    sum += weights[tap] * taps[tap * channels];
                }
                target.at(y, column)[channel] = static_cast<uint8_t>(std::clamp(std::lround(sum / total), 0L, 255L));
            }
        }
    }
    return target;
}

/// Bicubic, with antialiasing. The proportions change.
inline Picture stretch(const Picture& source, int width, int height) {
    if (width == source.width && height == source.height) {
        return source;
    }
    return resample_and_transpose(resample_and_transpose(source, source.width, width), source.height, height);
}

/// Fills the size with the middle of the picture, in proportion. A `share` below 1 leaves out a further margin.
inline Picture crop(const Picture& source, int width, int height, double share = 1) {
    const double step = share * std::min(1.0 * source.width / width, 1.0 * source.height / height);
    return resample_and_transpose(resample_and_transpose(source, step * width, width), step * height, height);
}

/// Fits all of the picture into the middle of the size, in proportion, on black.
inline Picture pad(const Picture& source, int width, int height) {
    const double zoom = std::min(1.0 * width / source.width, 1.0 * height / source.height);
    const auto zoomed = [&](int size) { return std::max(1, static_cast<int>(std::lround(size * zoom))); };
    const Picture inner = stretch(source, zoomed(source.width), zoomed(source.height));
    Picture target{width, height, source.format};
    for (int y = 0; y < inner.height; ++y) {
        uint8_t* row = target.at((width - inner.width) / 2, (height - inner.height) / 2 + y);
        std::copy(inner.at(0, y), inner.at(0, y + 1), row);
    }
    return target;
}

}  // namespace media
