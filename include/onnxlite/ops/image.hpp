// Resampling of images, and regions in them.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

using image_ops = OpSet<>;

}  // namespace onnxlite::detail
