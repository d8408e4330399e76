// What the module onnxlite-pictures exports.
#include "../modules.hpp"

CLI_MODULE_EXPORT const cli::PictureModule onnxlite_module{media::decode_pixels};
