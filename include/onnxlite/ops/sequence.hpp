// Sequences and optionals.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

using sequence_ops = OpSet<>;

}  // namespace onnxlite::detail
