// Conversions between element types.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

using cast_ops = OpSet<>;

}  // namespace onnxlite::detail
