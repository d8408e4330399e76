// Attention and its parts.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

using attention_ops = OpSet<>;

}  // namespace onnxlite::detail
