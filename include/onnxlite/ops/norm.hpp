// Softmax and the normalisations.
#pragma once

#include "onnxlite/ops/norm/softmax.hpp"

namespace onnxlite::detail {

using norm_ops = OpSet<ops::Softmax>;

}  // namespace onnxlite::detail
