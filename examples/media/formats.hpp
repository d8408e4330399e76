// The formats of pictures and sounds that these programs read. A file is known by its first bytes, not by its name.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace media {

inline constexpr std::string_view picture_formats = "PNG, JPEG, WebP, TIFF, GIF, BMP, PBM, PGM or PPM";
inline constexpr std::string_view sound_formats = "WAV, FLAC or MP3";

/// So many bytes tell the formats apart.
inline constexpr size_t signature_size = 12;

inline bool is_riff_of(std::string_view start, std::string_view kind) {
    return start.size() >= signature_size && start.substr(8, 4) == kind;
}

/// GraphicsMagick's name for the format, or nothing. It knows many more, of which some run programs or open other
/// files, so it is never left to choose.
inline std::string_view picture_format(std::string_view start) {
    using namespace std::string_view_literals;
    constexpr std::string_view signatures[][2] = {
        {"\x89PNG", "PNG"},  {"\xff\xd8\xff", "JPEG"}, {"GIF8", "GIF"},     {"BM", "BMP"},
        {"II*\0"sv, "TIFF"}, {"MM\0*"sv, "TIFF"},      {"II+\0"sv, "TIFF"}, {"MM\0+"sv, "TIFF"},
    };
    for (const auto& [signature, format] : signatures) {
        if (start.starts_with(signature)) {
            return format;
        }
    }
    if (start.size() > 1 && start[0] == 'P' && start[1] >= '1' && start[1] <= '6') {
        return "PNM";
    }
    return is_riff_of(start, "WEBP") ? "WEBP" : "";
}

inline bool is_sound(std::string_view start) {
    const bool is_mp3_frame = start.size() > 1 && start[0] == '\xff' && (start[1] & 0xe6) == 0xe2;
    return is_riff_of(start, "WAVE") || start.starts_with("fLaC") || start.starts_with("ID3") || is_mp3_frame;
}

/// A copy in text mode puts CR before each LF. Decoders pass over what exceeds the size that a header states, and so
/// give garbage for a format that has no checksum.
inline void refuse_text_copy(std::string_view file, uint64_t stated_size) {
    const auto line_feeds = static_cast<uint64_t>(std::ranges::count(file, '\n'));
    const auto is_bare_feed = [](char before, char byte) { return byte == '\n' && before != '\r'; };
    if (line_feeds > 0 && stated_size + line_feeds == file.size() &&
        std::ranges::adjacent_find(file, is_bare_feed) == file.end()) {
        throw std::runtime_error("it was copied as text, which added a byte before each line feed");
    }
}

/// The caller has seen that the bytes are there.
inline uint64_t little_endian_at(std::string_view file, size_t at, size_t size) {
    uint64_t number = 0;
    while (size-- > 0) {
        number = number << 8 | static_cast<uint8_t>(file[at + size]);
    }
    return number;
}

}  // namespace media
