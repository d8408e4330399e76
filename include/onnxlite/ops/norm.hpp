// Softmax and the normalisations.
#pragma once

#include "onnxlite/ops/norm/batch_normalization.hpp"
#include "onnxlite/ops/norm/group_normalization.hpp"
#include "onnxlite/ops/norm/layer_normalization.hpp"
#include "onnxlite/ops/norm/lp_normalization.hpp"
#include "onnxlite/ops/norm/lrn.hpp"
#include "onnxlite/ops/norm/mean_variance_normalization.hpp"
#include "onnxlite/ops/norm/softmax.hpp"

namespace onnxlite::detail {

using norm_ops = OpSet<FusedNormalization, ops::BatchNormalization, ops::GroupNormalization, ops::Hardmax,
                       ops::InstanceNormalization, ops::LayerNormalization, ops::LogSoftmax, ops::LpNormalization,
                       ops::LRN, ops::MeanVarianceNormalization, ops::RMSNormalization, ops::Softmax>;

}  // namespace onnxlite::detail
