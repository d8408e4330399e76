// Element-wise functions of several tensors, with broadcasting.
#pragma once

#include "onnxlite/ops/binary/add.hpp"

namespace onnxlite::detail {

using binary_ops = OpSet<ops::Add>;

}  // namespace onnxlite::detail
