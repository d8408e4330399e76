// Operators that run subgraphs.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

using control_ops = OpSet<>;

}  // namespace onnxlite::detail
