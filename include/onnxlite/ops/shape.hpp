// Operators that change shapes or move blocks of data.
#pragma once

#include "onnxlite/ops/shape/reshape.hpp"
#include "onnxlite/ops/shape/transpose.hpp"

namespace onnxlite::detail {

using shape_ops = OpSet<ops::Reshape, ops::Transpose>;

}  // namespace onnxlite::detail
