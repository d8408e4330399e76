// Reads and writes pictures with stb, which is not hardened against hostile files.
#pragma once

#include <stb_image.h>
#include <stb_image_write.h>

#include <climits>
#include <memory>

#include "files.hpp"
#include "jpeg.hpp"
#include "picture.hpp"

namespace media {

/// The pixels as they are stored, with 8 bits a channel: RGB, or else RGBA.
inline Picture decode_picture(std::string_view bytes, bool with_alpha = false) {
    if (bytes.size() > INT_MAX) {
        throw std::runtime_error("a picture may have at most 2 GiB");
    }
    if (is_jpeg(bytes)) {
        check_jpeg(bytes);
    }
    int width = 0;
    int height = 0;
    const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
        stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()), &width,
                              &height, nullptr, with_alpha ? 4 : 3),
        stbi_image_free);
    if (!pixels || width == 0 || height == 0) {
        const char* reason = pixels ? "no pixels" : stbi_failure_reason();
        throw std::runtime_error(std::string("the picture is damaged, or of a kind that stb cannot decode (") +
                                 (reason != nullptr ? reason : "no reason given") + ")");
    }
    Picture picture{width, height, with_alpha ? onnxlite::PixelFormat::Rgba : onnxlite::PixelFormat::Rgb};
    std::copy_n(pixels.get(), picture.pixels.size(), picture.pixels.begin());
    return picture;
}

/// Turns a photograph the right way up.
inline Picture read_picture(const std::string& path, bool with_alpha = false) {
    return decode_file(path, [&](std::string_view bytes) {
        const int orientation = is_jpeg(bytes) ? check_jpeg(bytes) : 1;
        return upright(decode_picture(bytes, with_alpha), orientation);
    });
}

inline void write_png(const std::string& path, const Picture& picture) {
    const auto append = [](void* file, void* bytes, int size) {
        static_cast<std::string*>(file)->append(static_cast<char*>(bytes), static_cast<size_t>(size));
    };
    const int channels = onnxlite::channel_count(picture.format);
    const bool fits_an_int = picture.pixels.size() < INT_MAX / 2;  // stb counts in int.
    std::string file;
    if (!fits_an_int ||
        stbi_write_png_to_func(append, &file, picture.width, picture.height, channels, picture.pixels.data(), 0) == 0) {
        throw std::runtime_error("the picture is too large for '" + path + "'");
    }
    onnxlite::write_file(path, file).value();
}

}  // namespace media
