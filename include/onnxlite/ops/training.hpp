// Losses and optimisers.
#pragma once

#include "onnxlite/ops/training/losses.hpp"
#include "onnxlite/ops/training/optimizers.hpp"

namespace onnxlite::detail {

using training_ops =
    OpSet<ops::Adagrad, ops::Adam, ops::Momentum, ops::NegativeLogLikelihoodLoss, ops::SoftmaxCrossEntropyLoss>;

}  // namespace onnxlite::detail
