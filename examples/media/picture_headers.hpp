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

inline constexpr std::string_view pnm_spaces = " \t\r\n\v\f";

/// A number in the header of a PBM, PGM or PPM, and its place.
struct PnmNumber {
    size_t start = 0;
    size_t end = 0;
    uint32_t value = 0;
};

inline PnmNumber next_pnm_number(std::string_view file, size_t from) {
    size_t start = file.find_first_not_of(pnm_spaces, from);
    while (start != std::string_view::npos && file[start] == '#') {
        start = file.find_first_not_of(pnm_spaces, file.find_first_of("\r\n", start));
    }
    PnmNumber number{start, file.find_first_not_of("0123456789", start)};
    if (number.end == std::string_view::npos) {
        throw std::runtime_error("it is truncated inside its header");
    }
    std::from_chars(&file[number.start], &file[number.end], number.value);
    return number;
}

/// Binary samples start one byte after the header's last number. Extra bytes may stand anywhere among them, so only
/// what writers add is accepted: a header that ends in CR LF, spaces at the end, or another picture.
inline void settle_pnm_samples(std::string& file, size_t header_end, uint64_t row_size, uint64_t rows) {
    const std::string_view rest = std::string_view(file).substr(header_end + 1);
    if (row_size == 0 || rest.size() / row_size < rows) {
        return;  // The decoder says so.
    }
    const std::string_view extra = rest.substr(static_cast<size_t>(row_size * rows));
    const bool ends_in_crlf = file.compare(header_end, 2, "\r\n") == 0;
    const bool is_harmless = extra.find_first_not_of(pnm_spaces) == std::string_view::npos ||
                             extra.starts_with(std::string_view(file).substr(0, 2));
    if (ends_in_crlf && extra.size() == 1) {
        file.erase(header_end, 1);
    } else if (!extra.empty() && (ends_in_crlf || !is_harmless)) {
        throw std::runtime_error("it has " + std::to_string(extra.size()) +
                                 " byte(s) too many; was it copied as text?");
    }
}

/// GraphicsMagick scales a PGM or PPM rightly only if its maximum is 255 or 65535. So this declares one of those, and
/// returns the decoded value that then stands for full brightness.
inline uint32_t settle_pnm_header(std::string& file) {
    const char kind = file[1];
    const PnmNumber width = next_pnm_number(file, 2);
    const PnmNumber height = next_pnm_number(file, width.end);
    if (kind == '4') {
        settle_pnm_samples(file, height.end, (uint64_t{width.value} + 7) / 8, height.value);
    }
    if (kind == '1' || kind == '4') {  // A PBM has no maximum.
        return full_sample;
    }
    const PnmNumber maximum = next_pnm_number(file, height.end);
    if (maximum.value == 0 || maximum.value > full_sample) {
        throw std::runtime_error("its header lacks a maximum from 1 to 65535");
    }
    const bool is_deep = maximum.value > 255;
    if (kind >= '5') {
        settle_pnm_samples(file, maximum.end, uint64_t{width.value} * (kind == '6' ? 3 : 1) * (is_deep ? 2 : 1),
                           height.value);
    }
    file.replace(maximum.start, maximum.end - maximum.start, is_deep ? "65535" : "255");
    return is_deep ? maximum.value : maximum.value * 257;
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
