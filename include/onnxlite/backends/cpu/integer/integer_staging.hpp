// Copies the input of an integer convolution with its padding, as unsigned bytes.
#pragma once

#include "onnxlite/backends/cpu/integer/integer_args.hpp"
#include "onnxlite/platform/workers.hpp"

namespace onnxlite::detail {

inline void copy_flipped(uint8_t* to, const uint8_t* from, int64_t count, uint8_t flip) {
    if (flip == 0) {
        std::copy_n(from, count, to);
        return;
    }
    int64_t at = 0;
    for (uint64_t word = 0; at + 8 <= count; at += 8) {
        std::memcpy(&word, from + at, sizeof word);
        word ^= 0x8080808080808080;
        std::memcpy(to + at, &word, sizeof word);
    }
    for (; at < count; ++at) {
        to[at] = from[at] ^ flip;
    }
}

inline void stage_line(const IntegerConvLayout& layout, const IntegerConvArgs& args, int64_t line) {
    const Slide& slide = layout.slide;
    const int64_t plane = line / layout.height;
    const int64_t z = plane % layout.planes - slide.z.pad;
    const int64_t y = line % layout.height - slide.y.pad;
    const int64_t channels = layout.weights.in_channels();
    const int64_t pitch = layout.pitch;
    const auto zero = static_cast<uint8_t>(args.x_coding.zero);
    uint8_t* to = args.staged + line * layout.width * pitch;
    if (!slide.z.contains(z) || !slide.y.contains(y)) {
        std::fill_n(to, layout.width * pitch, zero);
        return;
    }
    const uint8_t* from = args.x + ((plane / layout.planes * slide.z.in + z) * slide.y.in + y) * slide.x.in * channels;
    to = std::fill_n(to, slide.x.pad * pitch, zero);
    const int64_t pixels_per_copy = pitch == channels ? slide.x.in : 1;
    for (int64_t x = 0; x < slide.x.in; x += pixels_per_copy) {
        copy_flipped(to + x * pitch, from + x * channels, pixels_per_copy * channels, args.x_coding.flip);
    }
    std::fill_n(to + slide.x.in * pitch, (layout.width - slide.x.pad - slide.x.in) * pitch, zero);
}

template <class = void>
void stage_image(const IntegerConvLayout& layout, const IntegerConvArgs& args, const Workers& workers) {
    const int64_t lines = layout.slide.batch * layout.planes * layout.height;
    workers.for_ranges(lines, layout.width * layout.pitch, [&](int64_t line, int64_t end, int /*worker*/) {
        for (; line < end; ++line) {
            stage_line(layout, args, line);
        }
    });
}

}  // namespace onnxlite::detail
