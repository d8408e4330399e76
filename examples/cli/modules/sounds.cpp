// What the module onnxlite-sounds exports.
#include "../modules.hpp"

CLI_MODULE_EXPORT const cli::SoundModule onnxlite_module{media::decode_sound, media::resample};
