// Operators that pick or place elements by index.
#pragma once

#include "onnxlite/ops/indexing/gather.hpp"

namespace onnxlite::detail {

using indexing_ops = OpSet<ops::Gather>;

}  // namespace onnxlite::detail
