// Pooling.
#pragma once

#include "onnxlite/ops/pool/average_pool.hpp"
#include "onnxlite/ops/pool/lp_pool.hpp"
#include "onnxlite/ops/pool/max_pool.hpp"
#include "onnxlite/ops/pool/max_unpool.hpp"

namespace onnxlite::detail {

using pool_ops = OpSet<ops::AveragePool, ops::GlobalAveragePool, ops::GlobalLpPool, ops::GlobalMaxPool, ops::LpPool,
                       ops::MaxPool, ops::MaxUnpool>;

}  // namespace onnxlite::detail
