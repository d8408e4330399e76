// The length that a WAV file declares. libsndfile takes a truncated file for a shorter sound, and a stream that
// declares no length for an empty one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "formats.hpp"

namespace media {

/// A little-endian number in a file.
struct WavField {
    size_t at = 0;
    size_t size = 4;

    uint64_t read(const std::string& file) const { return little_endian_at(file, at, size); }

    void write(std::string& file, uint64_t number) const {
        for (size_t index = 0; index < size; ++index) {
            file[at + index] = static_cast<char>(number >> (8 * index));
        }
    }
};

/// A program that writes to a pipe cannot go back to fill in sizes, and leaves 0 or a number near the limit.
inline bool is_unknown_wav_length(const std::string& file, WavField length, size_t start) {
    constexpr uint64_t near_the_limit = 0x7fff0000;
    const uint64_t whole = WavField{4}.read(file);
    const bool is_counted = whole + 8 > start && whole < near_the_limit;
    const uint64_t size = length.read(file);
    return size == 0 ? !is_counted : length.size == 4 && size >= near_the_limit && size > file.size() - start;
}

/// Throws if samples are missing, and fills in the length of a stream.
inline void settle_wav_length(std::string& file) {
    if (file.starts_with("BW64")) {  // Another name for RF64, which libsndfile does not know.
        file.replace(0, 4, "RF64");
    }
    if (file.starts_with("RIFX")) {
        throw std::runtime_error("it is not a little-endian WAV file");
    }
    refuse_text_copy(file, WavField{4}.read(file) + 8);
    const bool is_long = file.starts_with("RF64");
    for (uint64_t next = 20; next <= file.size();) {
        const auto start = static_cast<size_t>(next);
        const WavField chunk_size{start - 4};
        if (file.compare(start - 8, 4, "data") != 0) {
            next += (chunk_size.read(file) + 1) / 2 * 2 + 8;
            continue;
        }
        const WavField length = is_long && start > 36 ? WavField{28, 8} : chunk_size;
        const uint64_t rest = file.size() - start;
        if (is_unknown_wav_length(file, length, start)) {
            length.write(file, is_long ? rest : std::min<uint64_t>(rest, UINT32_MAX));
        } else if (length.read(file) > rest) {
            throw std::runtime_error("it is truncated: " + std::to_string(length.read(file) - rest) +
                                     " bytes are missing");
        }
        return;
    }
    throw std::runtime_error("it is truncated, or lacks its 'data' chunk");
}

}  // namespace media
