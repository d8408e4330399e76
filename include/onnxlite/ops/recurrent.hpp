// Recurrent layers.
#pragma once

#include "onnxlite/ops/recurrent/layers.hpp"

namespace onnxlite::detail {

using recurrent_ops = OpSet<ops::GRU, ops::LSTM, ops::RNN>;

}  // namespace onnxlite::detail
