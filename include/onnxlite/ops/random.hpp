// Random numbers and dropout.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

using random_ops = OpSet<>;

}  // namespace onnxlite::detail
