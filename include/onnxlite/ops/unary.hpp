// Element-wise functions of one tensor.
#pragma once

#include "onnxlite/ops/unary/relu.hpp"

namespace onnxlite::detail {

using unary_ops = OpSet<ops::Relu>;

}  // namespace onnxlite::detail
