// Quantisation, and operators on quantised tensors.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

using quantized_ops = OpSet<>;

}  // namespace onnxlite::detail
