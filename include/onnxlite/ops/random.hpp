// Random numbers and dropout.
#pragma once

#include "onnxlite/ops/random/distributions.hpp"
#include "onnxlite/ops/random/dropout.hpp"

namespace onnxlite::detail {

using random_ops = OpSet<ops::Bernoulli, ops::Dropout, ops::Multinomial, ops::RandomNormal, ops::RandomNormalLike,
                         ops::RandomUniform, ops::RandomUniformLike>;

}  // namespace onnxlite::detail
