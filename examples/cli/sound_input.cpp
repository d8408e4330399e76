// Makes an input of a sound.
#include "../media/files.hpp"
#include "media_inputs.hpp"
#include "modules.hpp"
#include "text.hpp"

namespace cli {
namespace {

/// Where time and channels stand in an input. Every other size must be 1.
struct SoundAxes {
    int time = 0;
    std::optional<int> channels;
};

/// Of two axes, the first is a batch unless it is fixed. Of more, the last two are channels and time.
SoundAxes find_sound_axes(const InputForm& form, const ol::Shape& shape, const Arguments& arguments) {
    constexpr int64_t most_channels = 16;
    const auto could_be_time = [&](int axis) { return axis >= 0 && (shape[axis] < 0 || shape[axis] > most_channels); };
    const int last = shape.rank() - 1;
    const bool looks_last = !could_be_time(last) && could_be_time(last - 1);
    const bool channels_last = last > 0 && arguments.get("--layout").value_or(looks_last ? "nhwc" : "nchw") == "nhwc";
    SoundAxes axes{channels_last ? last - 1 : last, std::nullopt};
    if (last > 1 || channels_last || (last == 1 && shape[0] > 1)) {
        axes.channels = channels_last ? last : last - 1;
    }
    bool fits = last >= 0 && shape[axes.time] != 1 && (!axes.channels || shape[*axes.channels] <= most_channels);
    for (int axis = 0; axis < last - 1; ++axis) {
        fits = fits && shape[axis] <= 1;
    }
    if (!fits) {
        throw Failure("the input '" + form.name + "' has the shape " + list_text(shape) +
                      ", which is not that of one sound's samples");
    }
    return axes;
}

media::Sound with_channel_count(media::Sound sound, size_t count, const std::string& path) {
    if (count == 1) {
        return media::to_mono(sound);
    }
    if (sound.channels.size() != 1 && sound.channels.size() != count) {
        throw Failure("'" + path + "' has " + std::to_string(sound.channels.size()) +
                      " channels, but the model takes " + std::to_string(count));
    }
    sound.channels.resize(count, sound.channels[0]);
    return sound;
}

/// Integers get the range of 16-bit samples.
float choose_sound_scale(const InputForm& form, const Arguments& arguments) {
    const std::vector<float> given = number_list(arguments, "--scale", 1);
    if (given.empty() && ol::element_size(form.type) == 1) {
        throw Failure("the input '" + form.name + "' takes bytes: give the --scale that makes them of samples up to 1");
    }
    return !given.empty() ? given[0] : (ol::is_floating_point(form.type) ? 1 : 32768);
}

}  // namespace

MediaInput read_sound_input(const std::string& path, const InputForm& form, const Arguments& arguments) {
    ol::Shape shape = form.shape.value_or(ol::Shape{1, -1});
    const SoundAxes axes = find_sound_axes(form, shape, arguments);
    const float scale = choose_sound_scale(form, arguments);

    media::Sound sound = media::decode_file(path, sound_module().decode);
    std::string note = "a sound of " + std::to_string(sound.channels[0].size()) + " samples in " +
                       std::to_string(sound.channels.size()) + " channel(s) at " + std::to_string(sound.rate) + " Hz";
    const int64_t declared = axes.channels ? shape[*axes.channels] : 1;
    const size_t channels = declared < 0 ? sound.channels.size() : static_cast<size_t>(declared);
    note += channels < sound.channels.size() ? ", mixed" : "";
    const uint32_t rate = arguments.number<uint32_t>("--sample-rate", sound.rate, 1);
    note += rate != sound.rate ? ", resampled to " + std::to_string(rate) + " Hz" : "";
    sound = sound_module().resample(with_channel_count(std::move(sound), channels, path), rate);

    const size_t own_length = sound.channels[0].size();
    const size_t length = shape[axes.time] < 0 ? own_length : static_cast<size_t>(shape[axes.time]);
    note += length < own_length ? ", cut off" : (length > own_length ? ", filled up with silence" : "");
    std::vector<float> values;
    for (std::vector<float>& channel : sound.channels) {
        channel.resize(length);
        std::ranges::transform(channel, std::back_inserter(values), [&](float sample) { return sample * scale; });
    }
    for (int axis = 0; axis < shape.rank(); ++axis) {
        shape[axis] = static_cast<int64_t>(axis == axes.time ? length : (axis == axes.channels ? channels : 1));
    }
    return {tensor_for(form, axes.channels > axes.time ? interleaved(values, channels) : values, shape), note};
}

}  // namespace cli
