// Matrix products and linear algebra.
#pragma once

#include "onnxlite/ops/linear/matmul.hpp"

namespace onnxlite::detail {

using linear_ops = OpSet<ops::MatMul>;

}  // namespace onnxlite::detail
