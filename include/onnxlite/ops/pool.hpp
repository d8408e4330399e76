// Pooling.
#pragma once

#include "onnxlite/ops/pool/max_pool.hpp"

namespace onnxlite::detail {

using pool_ops = OpSet<ops::MaxPool>;

}  // namespace onnxlite::detail
