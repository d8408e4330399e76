// Convolutions.
#pragma once

#include "onnxlite/ops/conv/conv.hpp"

namespace onnxlite::detail {

using conv_ops = OpSet<ops::Conv>;

}  // namespace onnxlite::detail
