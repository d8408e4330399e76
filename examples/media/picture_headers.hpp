// What GraphicsMagick 1.3.40 misses or gets wrong in the header of a picture file.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace media {

/// The value that stands for full brightness among decoded samples.
inline constexpr uint32_t full_sample = 65535;

/// GraphicsMagick scales a PGM or PPM rightly only if its maximum is 255 or 65535. So this declares one of those, and
/// returns the decoded value that then stands for full brightness.
inline uint32_t take_pnm_maximum(std::string& file) {
    if (file[1] == '1' || file[1] == '4') {  // A PBM has no maximum.
        return full_sample;
    }
    size_t start = 0;
    size_t end = 2;
    for (int number = 0; number < 3; ++number) {  // The width and the height come first.
        start = file.find_first_not_of(" \t\r\n\v\f", end);
        while (start != std::string::npos && file[start] == '#') {
            start = file.find_first_not_of(" \t\r\n\v\f", file.find_first_of("\r\n", start));
        }
        end = file.find_first_not_of("0123456789", start);
    }
    uint32_t maximum = 0;
    if (end != std::string::npos) {
        std::from_chars(&file[start], &file[end], maximum);
    }
    if (maximum == 0 || maximum > full_sample) {
        throw std::runtime_error("its header is truncated, or lacks a maximum from 1 to 65535");
    }
    file.replace(start, end - start, maximum > 255 ? "65535" : "255");
    return maximum > 255 ? maximum : maximum * 257;
}

/// The contents of the chunk eXIf, if there is one.
inline std::string_view exif_of_png(std::string_view file) {
    constexpr size_t signature = 8;
    constexpr size_t frame = 12;  // A chunk's size, name and checksum.
    for (file.remove_prefix(std::min(signature, file.size())); file.size() >= frame;) {
        size_t size = 0;
        for (const char byte : file.substr(0, 4)) {
            size = size << 8 | static_cast<uint8_t>(byte);
        }
        size = std::min(size, file.size() - frame);
        if (file.substr(4, 4) == "eXIf") {
            return file.substr(8, size);
        }
        file.remove_prefix(frame + size);
    }
    return {};
}

/// Whether the marker that ends a JPEG follows the last that starts a scan.
inline bool jpeg_has_an_end(std::string_view file) {
    return file.find("\xff\xd9", file.rfind("\xff\xda")) != std::string_view::npos;
}

}  // namespace media
