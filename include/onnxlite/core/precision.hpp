// How exactly a model's floats are multiplied.
#pragma once

#include "onnxlite/core/config.hpp"

namespace onnxlite {

enum class Precision : uint8_t {
    Float,  ///< In 32 bits, as the model says.
    Half,   ///< In 16 bits where the hardware has them and they are faster. Inputs and outputs keep their types.
};

}  // namespace onnxlite
