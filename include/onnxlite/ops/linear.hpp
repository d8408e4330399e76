// Matrix products and linear algebra.
#pragma once

#include "onnxlite/ops/linear/gemm.hpp"
#include "onnxlite/ops/linear/matmul.hpp"

namespace onnxlite::detail {

using linear_ops = OpSet<ops::Gemm, ops::MatMul>;

}  // namespace onnxlite::detail
