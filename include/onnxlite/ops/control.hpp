// Operators that run subgraphs.
#pragma once

#include "onnxlite/ops/control/if.hpp"
#include "onnxlite/ops/control/loop.hpp"
#include "onnxlite/ops/control/scan.hpp"

namespace onnxlite::detail {

using control_ops = OpSet<ops::If, ops::Loop, ops::Scan>;

}  // namespace onnxlite::detail
