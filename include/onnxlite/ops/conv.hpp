// Convolutions.
#pragma once

#include "onnxlite/ops/conv/conv.hpp"
#include "onnxlite/ops/conv/conv_transpose.hpp"

namespace onnxlite::detail {

using conv_ops = OpSet<ops::Conv, ops::ConvTranspose>;

}  // namespace onnxlite::detail
