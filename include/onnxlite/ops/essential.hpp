// The operators that every operator set has.
#pragma once

#include "onnxlite/ops/essential/constant.hpp"
#include "onnxlite/ops/essential/identity.hpp"

namespace onnxlite::detail {

using essential_ops = OpSet<ops::Constant, ops::Identity>;

}  // namespace onnxlite::detail
