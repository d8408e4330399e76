// Reads and writes picture files. A program that includes this also compiles picture_codec.cpp.
#pragma once

#include "files.hpp"
#include "picture.hpp"
#include "picture_codec.hpp"

namespace media {

inline Picture decode_picture(std::string_view file, DecodeOptions options = {}) {
    Pixels pixels = decode_pixels(std::string(file), options);
    const auto format = options.with_alpha ? onnxlite::PixelFormat::Rgba : onnxlite::PixelFormat::Rgb;
    return {pixels.width, pixels.height, format, std::move(pixels.bytes)};
}

/// RGB, and the right way up.
inline Picture read_picture(const std::string& path) {
    return decode_file(path, [](std::string_view file) { return decode_picture(file); });
}

/// The picture is RGB.
inline void write_png(const std::string& path, const Picture& picture) {
    onnxlite::write_file(path, encode_png(picture.width, picture.height, picture.pixels)).value();
}

}  // namespace media
