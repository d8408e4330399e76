// The decoders of pictures and of sounds, as modules that are loaded when a file needs them. Linked into the program,
// their fifty libraries would add some 15 ms and 10 MB to every command.
#pragma once

#include "../media/picture_codec.hpp"
#include "../media/sound.hpp"

#if defined(_WIN32)
#define CLI_MODULE_EXPORT extern "C" __declspec(dllexport)
#else
#define CLI_MODULE_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace cli {

struct PictureModule {
    decltype(&media::decode_pixels) decode;
};

struct SoundModule {
    decltype(&media::decode_sound) decode;
    decltype(&media::resample) resample;
};

/// These throw if the module was not built, and say what it needs.
const PictureModule& picture_module();
const SoundModule& sound_module();

}  // namespace cli
