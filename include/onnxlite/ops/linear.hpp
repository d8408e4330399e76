// Matrix products and linear algebra.
#pragma once

#include "onnxlite/ops/linear/det.hpp"
#include "onnxlite/ops/linear/einsum.hpp"
#include "onnxlite/ops/linear/gemm.hpp"
#include "onnxlite/ops/linear/grouped_matmul.hpp"
#include "onnxlite/ops/linear/matmul.hpp"

namespace onnxlite::detail {

using linear_ops = OpSet<ops::Det, ops::Einsum, ops::Gemm, ops::GroupedMatMul, ops::MatMul, Contraction>;

}  // namespace onnxlite::detail
