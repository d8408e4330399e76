// Reductions along axes.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

using reduce_ops = OpSet<>;

}  // namespace onnxlite::detail
