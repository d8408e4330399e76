// Reads WAV files: integers of 8 to 32 bits and floats, in RIFF or RF64.
#pragma once

#include <bit>
#include <string_view>

#include "files.hpp"
#include "sound.hpp"

namespace media {

inline bool is_wav(std::string_view start) {
    return start.size() >= 12 && start.substr(8, 4) == "WAVE";
}

/// Little-endian.
inline uint64_t wav_number(std::string_view bytes, size_t at, size_t size) {
    uint64_t number = 0;
    for (size_t i = size; i-- > 0;) {
        number = number << 8 | static_cast<uint8_t>(bytes[at + i]);
    }
    return number;
}

struct WavFormat {
    size_t channels = 0;
    uint32_t rate = 0;
    size_t sample_size = 0;  ///< In bytes. A sample with fewer bits stands in the high ones.
    bool is_float = false;
};

inline WavFormat decode_wav_format(std::string_view chunk) {
    constexpr uint64_t integers = 1;
    constexpr uint64_t floats = 3;
    constexpr uint64_t extensible = 0xfffe;  // The real tag then starts a GUID.
    if (chunk.size() < 16) {
        throw std::runtime_error("its 'fmt ' chunk is missing or truncated");
    }
    const uint64_t tag = wav_number(chunk, wav_number(chunk, 0, 2) == extensible && chunk.size() >= 26 ? 24 : 0, 2);
    if (tag != integers && tag != floats) {
        throw std::runtime_error("it is compressed (format " + std::to_string(tag) + "); convert it to PCM or float");
    }
    const auto channels = static_cast<size_t>(wav_number(chunk, 2, 2));
    const auto rate = static_cast<uint32_t>(wav_number(chunk, 4, 4));
    const auto frame_size = static_cast<size_t>(wav_number(chunk, 12, 2));
    const auto bits = static_cast<size_t>(wav_number(chunk, 14, 2));
    const size_t size = (bits + 7) / 8;
    const bool is_known_size = tag == floats ? bits == 32 || bits == 64 : size >= 1 && size <= 4;
    if (channels == 0 || rate == 0 || !is_known_size || frame_size != size * channels) {
        throw std::runtime_error("its format is not usable: " + std::to_string(channels) + " channel(s) of " +
                                 std::to_string(bits) + " bits in " + std::to_string(frame_size) + " bytes, at " +
                                 std::to_string(rate) + " Hz");
    }
    return {channels, rate, size, tag == floats};
}

inline float decode_wav_sample(uint64_t bits, const WavFormat& format) {
    if (format.is_float) {
        return format.sample_size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                       : static_cast<float>(std::bit_cast<double>(bits));
    }
    const uint64_t twos_complement = format.sample_size == 1 ? bits ^ 0x80 : bits;  // Only bytes are unsigned.
    return static_cast<float>(static_cast<int32_t>(twos_complement << (32 - 8 * format.sample_size))) * 0x1p-31F;
}

struct WavChunks {
    std::string_view format;
    std::string_view data;
};

/// A program that writes to a pipe cannot go back to fill in sizes, and leaves 0 or a number near the limit.
inline bool is_unknown_wav_size(uint64_t size, std::string_view file, size_t start) {
    constexpr uint64_t near_the_limit = 0x7fff0000;
    const uint64_t riff_size = wav_number(file, 4, 4);
    const bool is_counted = riff_size + 8 > start && riff_size < near_the_limit;
    return size == 0 ? !is_counted : size == UINT32_MAX || (size >= near_the_limit && size > file.size() - start);
}

inline WavChunks find_wav_chunks(std::string_view file) {
    WavChunks chunks;
    uint64_t long_size = 0;  // Of the data in RF64.
    for (size_t start = 20; start <= file.size();) {
        const std::string_view name = file.substr(start - 8, 4);
        const size_t rest = file.size() - start;
        uint64_t size = wav_number(file, start - 4, 4);
        if (name == "data" && is_unknown_wav_size(size, file, start)) {
            size = long_size != 0 ? long_size : rest;
        }
        if (size > rest) {
            throw std::runtime_error("it is truncated: " + std::to_string(size - rest) + " bytes are missing");
        }
        const std::string_view chunk = file.substr(start, static_cast<size_t>(size));
        if (name == "ds64" && size >= 16) {
            long_size = wav_number(chunk, 8, 8);
        } else if (name == "fmt ") {
            chunks.format = chunk;
        } else if (name == "data") {
            chunks.data = chunk;
        }
        if (chunks.format.data() != nullptr && chunks.data.data() != nullptr) {
            return chunks;
        }
        start += chunk.size() + chunk.size() % 2 + 8;
    }
    throw std::runtime_error("it is truncated, or lacks its 'fmt ' or 'data' chunk");
}

inline Sound decode_wav(std::string_view file) {
    if (!is_wav(file) || !(file.starts_with("RIFF") || file.starts_with("RF64") || file.starts_with("BW64"))) {
        throw std::runtime_error("it is not a little-endian WAV file");
    }
    const WavChunks chunks = find_wav_chunks(file);
    const WavFormat format = decode_wav_format(chunks.format);
    const size_t frames = chunks.data.size() / (format.channels * format.sample_size);
    Sound sound{format.rate, std::vector(format.channels, std::vector<float>(frames))};
    for (size_t at = 0; at < frames * format.channels; ++at) {
        const uint64_t bits = wav_number(chunks.data, at * format.sample_size, format.sample_size);
        sound.channels[at % format.channels][at / format.channels] = decode_wav_sample(bits, format);
    }
    return sound;
}

inline Sound read_wav(const std::string& path) {
    return decode_file(path, decode_wav);
}

}  // namespace media
