// Recurrent layers.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

using recurrent_ops = OpSet<>;

}  // namespace onnxlite::detail
