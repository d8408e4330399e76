// Fourier transforms and windows.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

using signal_ops = OpSet<>;

}  // namespace onnxlite::detail
