// Resampling of images, and regions in them.
#pragma once

#include "onnxlite/ops/image/affine_grid.hpp"
#include "onnxlite/ops/image/col2im.hpp"
#include "onnxlite/ops/image/deform_conv.hpp"
#include "onnxlite/ops/image/grid_sample.hpp"
#include "onnxlite/ops/image/max_roi_pool.hpp"
#include "onnxlite/ops/image/non_max_suppression.hpp"
#include "onnxlite/ops/image/resize.hpp"
#include "onnxlite/ops/image/roi_align.hpp"

namespace onnxlite::detail {

using image_ops = OpSet<ops::AffineGrid, ops::Col2Im, ops::DeformConv, ops::GridSample, ops::MaxRoiPool,
                        ops::NonMaxSuppression, ops::Resize, ops::RoiAlign, ops::Upsample>;

}  // namespace onnxlite::detail
