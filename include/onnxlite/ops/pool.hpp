// Pooling.
#pragma once

#include "onnxlite/backends/cpu/pool/channels_last_pool.hpp"
#include "onnxlite/ops/pool/average_pool.hpp"
#include "onnxlite/ops/pool/lp_pool.hpp"
#include "onnxlite/ops/pool/max_pool.hpp"
#include "onnxlite/ops/pool/max_unpool.hpp"

namespace onnxlite::detail {

using pool_ops = OpSet<ops::AveragePool, ops::GlobalAveragePool, ops::GlobalLpPool, ops::GlobalMaxPool, ops::LpPool,
                       ops::MaxPool, ops::MaxUnpool, ChannelsLastGlobalPool, ChannelsLastPool>;

}  // namespace onnxlite::detail
