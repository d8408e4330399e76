// A sound in memory: decoding it, mixing its channels and changing its rate. Only sound.cpp sees the libraries.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace media {

struct Sound {
    uint32_t rate = 0;                         ///< Samples a second.
    std::vector<std::vector<float>> channels;  ///< At least one, all of one length. Full scale is 1.

    /// The channels stand side by side in `samples`.
    void append(std::span<const float> samples) {
        for (size_t at = 0; at < samples.size(); ++at) {
            channels[at % channels.size()].push_back(samples[at]);
        }
    }

    /// Throws if it is shorter than its file states.
    void check_length(int64_t stated) const {
        if (std::ssize(channels[0]) < stated) {
            throw std::runtime_error("it is truncated or damaged: it holds " + std::to_string(channels[0].size()) +
                                     " of its " + std::to_string(stated) + " samples");
        }
    }
};

inline Sound to_mono(const Sound& sound) {
    std::vector<float> mix(sound.channels[0].size());
    for (const std::vector<float>& channel : sound.channels) {
        for (size_t at = 0; at < mix.size(); ++at) {
            mix[at] += channel[at] / static_cast<float>(sound.channels.size());
        }
    }
    return {sound.rate, {std::move(mix)}};
}

/// Reads WAV, FLAC or MP3. Throws if the file is damaged or truncated.
Sound decode_sound(std::string file);

/// Leaves out the frequencies that the new rate cannot hold.
Sound resample(Sound sound, uint32_t rate);

}  // namespace media
