// A sound in memory: mixing its channels, and changing its sample rate.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

namespace media {

struct Sound {
    uint32_t rate = 0;                         ///< Samples a second.
    std::vector<std::vector<float>> channels;  ///< At least one, all of one length. Full scale is 1.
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

/// A sinc under a Hann window, from a table.
class WindowedSinc {
public:
    static constexpr size_t reach = 24;  ///< Zero crossings on each side.

    WindowedSinc() {
        for (size_t at = 1; at < reach * steps; ++at) {
            const double x = std::numbers::pi * static_cast<double>(at) / steps;
            table_[at] = std::sin(x) / x * (0.5 + 0.5 * std::cos(x / reach));
        }
        table_[0] = 1;
    }

    double operator()(double x) const {
        const double place = std::min<double>(std::abs(x), reach) * steps;
        const auto below = static_cast<size_t>(place);
        return table_[below] + (table_[below + 1] - table_[below]) * (place - static_cast<double>(below));
    }

private:
    static constexpr size_t steps = 256;

    std::vector<double> table_ = std::vector<double>(reach * steps + 2);
};

/// Leaves out the frequencies that the new rate cannot hold.
inline Sound resample(Sound sound, uint32_t rate) {
    if (rate == sound.rate) {
        return sound;
    }
    const WindowedSinc sinc;
    const double step = static_cast<double>(sound.rate) / rate;
    const double cutoff = 0.95 * std::min(1.0, 1 / step);  // The filter's slope lies below half the lower rate.
    const double reach = WindowedSinc::reach / cutoff;
    for (std::vector<float>& channel : sound.channels) {
        std::vector<float> result(static_cast<size_t>(uint64_t{channel.size()} * rate / sound.rate));
        for (size_t at = 0; at < result.size(); ++at) {
            const double center = static_cast<double>(at) * step;
            const size_t end = std::min(channel.size(), static_cast<size_t>(center + reach) + 1);
            double sum = 0;
            for (auto tap = static_cast<size_t>(std::max(0.0, center - reach)); tap < end; ++tap) {
                sum += channel[tap] * sinc((static_cast<double>(tap) - center) * cutoff);
            }
            result[at] = static_cast<float>(sum * cutoff);
        }
        channel = std::move(result);
    }
    sound.rate = rate;
    return sound;
}

}  // namespace media
