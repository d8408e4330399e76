// Operators that pick or place elements by index.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

using indexing_ops = OpSet<>;

}  // namespace onnxlite::detail
