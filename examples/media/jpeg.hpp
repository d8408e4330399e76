// What stb leaves to its caller in a JPEG file: whether it is whole, and which way the camera was held.
#pragma once

#include <stdexcept>
#include <string_view>

#include "picture.hpp"

namespace media {

inline bool is_jpeg(std::string_view file) {
    return file.starts_with("\xff\xd8");
}

/// 0 beyond the end of the bytes.
inline size_t exif_number(std::string_view bytes, size_t at, size_t size, bool big_endian) {
    size_t number = 0;
    for (size_t i = 0; i < size && at < bytes.size() && size <= bytes.size() - at; ++i) {
        number = number << 8 | static_cast<uint8_t>(bytes[at + (big_endian ? i : size - 1 - i)]);
    }
    return number;
}

/// Looks through the first directory of Exif's TIFF structure.
inline int exif_orientation(std::string_view tiff) {
    constexpr size_t orientation_tag = 0x112;
    constexpr size_t entry_size = 12;
    const auto number = [&](size_t at, size_t size) { return exif_number(tiff, at, size, tiff.starts_with("MM")); };
    const size_t directory = number(4, 4);
    for (size_t index = 0; index < number(directory, 2); ++index) {
        const size_t entry = directory + 2 + index * entry_size;
        if (number(entry, 2) == orientation_tag) {
            return static_cast<int>(number(entry + 8, 2));
        }
    }
    return 1;
}

/// Exif's orientation, from 1 to 8. Throws for a file that ends early, whose rest stb might make up.
inline int check_jpeg(std::string_view file) {
    constexpr char start_of_scan = '\xda';
    int orientation = 1;
    size_t at = 2;
    while (at + 4 <= file.size() && file[at] == '\xff' && file[at + 1] != start_of_scan) {
        const size_t length = exif_number(file, at + 2, 2, true);
        const std::string_view segment = file.substr(at + 4, length);
        if (file[at + 1] == '\xe1' && segment.starts_with(std::string_view("Exif\0\0", 6))) {
            orientation = exif_orientation(segment.substr(6));
        }
        at += file[at + 1] == '\xff' ? 1 : 2 + length;
    }
    if (file.find("\xff\xd9", at) == std::string_view::npos) {
        throw std::runtime_error("the JPEG data is truncated");
    }
    return orientation;
}

/// As a viewer shows the picture.
inline Picture upright(Picture source, int orientation) {
    if (orientation < 2 || orientation > 8) {
        return source;
    }
    const bool is_transposed = orientation >= 5;
    const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
    const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    Picture target{is_transposed ? source.height : source.width, is_transposed ? source.width : source.height,
                   source.format};
    for (int y = 0; y < source.height; ++y) {
        for (int x = 0; x < source.width; ++x) {
            const uint8_t* pixel =
                source.at(from_right ? source.width - 1 - x : x, from_bottom ? source.height - 1 - y : y);
            std::copy_n(pixel, source.channels(), is_transposed ? target.at(y, x) : target.at(x, y));
        }
    }
    return target;
}

}  // namespace media
