// Decodes sounds with libsndfile and mpg123, and resamples them with soxr.
#include "sound.hpp"

#include <sndfile.h>
#include <soxr.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <stdexcept>

#include "formats.hpp"
#include "mp3.hpp"
#include "wav_length.hpp"

namespace media {
namespace {

/// What libsndfile reads in place of a file.
struct MemoryFile {
    std::string_view bytes;
    sf_count_t at = 0;

    static MemoryFile& of(void* self) { return *static_cast<MemoryFile*>(self); }
    static sf_count_t length(void* self) { return std::ssize(of(self).bytes); }
    static sf_count_t tell(void* self) { return of(self).at; }

    static sf_count_t seek(sf_count_t offset, int whence, void* self) {
        const sf_count_t origin = whence == SEEK_SET ? 0 : (whence == SEEK_CUR ? tell(self) : length(self));
        return of(self).at = origin + std::clamp(offset, -origin, length(self) - origin);
    }

    static sf_count_t read(void* target, sf_count_t count, void* self) {
        const auto copied = static_cast<sf_count_t>(of(self).bytes.copy(
            static_cast<char*>(target), static_cast<size_t>(count), static_cast<size_t>(tell(self))));
        of(self).at += copied;
        return copied;
    }
};

/// Some taggers put an ID3 tag before a FLAC file. Its size has 7 bits in each byte.
bool is_flac(std::string_view file) {
    constexpr size_t tag_header = 10;
    if (file.starts_with("ID3") && file.size() >= tag_header) {
        size_t size = 0;
        for (const char byte : file.substr(6, 4)) {
            size = size << 7 | (byte & 0x7f);
        }
        file.remove_prefix(std::min(tag_header + size, file.size()));
    }
    return file.starts_with("fLaC");
}

[[noreturn]] void throw_sound_error(SNDFILE* decoder) {
    throw std::runtime_error(std::string("the sound is truncated, damaged or of an unusual kind (") +
                             sf_strerror(decoder) + ")");
}

/// In blocks, since the length in a header may be unknown or false.
Sound read_samples(SNDFILE* decoder, const SF_INFO& info) {
    constexpr size_t block_frames = 4096;
    const auto channels = static_cast<size_t>(info.channels);
    Sound sound{static_cast<uint32_t>(info.samplerate), std::vector<std::vector<float>>(channels)};
    std::vector<float> block(block_frames * channels);
    for (size_t frames = block_frames; frames > 0;) {
        // Asked for more than is left, it would take a tag at the end of a FLAC file for damage.
        const sf_count_t wanted = std::min<sf_count_t>(block_frames, info.frames - std::ssize(sound.channels[0]));
        frames = static_cast<size_t>(sf_readf_float(decoder, block.data(), wanted));
        if (sf_error(decoder) != SF_ERR_NO_ERROR) {
            throw_sound_error(decoder);
        }
        sound.append({block.data(), frames * channels});
    }
    sound.check_length(info.frames == SF_COUNT_MAX ? 0 : info.frames);
    return sound;
}

}  // namespace

Sound decode_sound(std::string file) {
    if (!is_sound(file)) {
        throw std::runtime_error("it is not a " + std::string(sound_formats) + " file");
    }
    if (is_riff_of(file, "WAVE")) {
        settle_wav_length(file);
    } else if (!is_flac(file)) {
        return decode_mp3(file);
    }
    MemoryFile memory{file};
    SF_VIRTUAL_IO access{MemoryFile::length, MemoryFile::seek, MemoryFile::read, nullptr, MemoryFile::tell};
    SF_INFO info{};
    const std::unique_ptr<SNDFILE, decltype(&sf_close)> decoder(sf_open_virtual(&access, SFM_READ, &info, &memory),
                                                                sf_close);
    if (!decoder) {
        throw_sound_error(nullptr);
    }
    return read_samples(decoder.get(), info);
}

Sound resample(Sound sound, uint32_t rate) {
    if (rate == sound.rate) {
        return sound;
    }
    for (std::vector<float>& channel : sound.channels) {
        std::vector<float> result(static_cast<size_t>(uint64_t{channel.size()} * rate / sound.rate));
        const soxr_error_t error = result.empty()
                                       ? nullptr
                                       : soxr_oneshot(sound.rate, rate, 1, channel.data(), channel.size(), nullptr,
                                                      result.data(), result.size(), nullptr, nullptr, nullptr, nullptr);
        if (error != nullptr) {
            throw std::runtime_error("cannot resample to " + std::to_string(rate) + " Hz: " + error);
        }
        channel = std::move(result);
    }
    sound.rate = rate;
    return sound;
}

}  // namespace media
