// Losses and optimisers.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

using training_ops = OpSet<>;

}  // namespace onnxlite::detail
