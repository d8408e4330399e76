// The classical models of the domain ai.onnx.ml.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

using ml_ops = OpSet<>;

}  // namespace onnxlite::detail
