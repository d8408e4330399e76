// Resampling of images, and regions in them.
#pragma once

#include "onnxlite/ops/image/resize.hpp"

namespace onnxlite::detail {

using image_ops = OpSet<ops::Resize, ops::Upsample>;

}  // namespace onnxlite::detail
