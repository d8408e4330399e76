// Operators on strings.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

using text_ops = OpSet<>;

}  // namespace onnxlite::detail
