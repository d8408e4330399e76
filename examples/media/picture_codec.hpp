// The bytes of a picture file to and from pixels. Only picture_codec.cpp sees GraphicsMagick's headers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace media {

struct DecodeOptions {
    bool with_alpha = false;  ///< RGBA in place of RGB.
    bool upright = true;      ///< Turned as the file's Exif data says, which is how a viewer shows it.
};

/// Row by row, with 8 bits a channel.
struct Pixels {
    int width = 0;
    int height = 0;
    std::vector<uint8_t> bytes;
};

/// The first picture of the file. Throws if it is damaged or truncated.
Pixels decode_pixels(std::string file, DecodeOptions options);

std::string encode_png(int width, int height, std::span<const uint8_t> rgb);

}  // namespace media
