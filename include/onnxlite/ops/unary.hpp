// Element-wise functions of one tensor.
#pragma once

#include "onnxlite/ops/unary/activations.hpp"
#include "onnxlite/ops/unary/arithmetic.hpp"
#include "onnxlite/ops/unary/clip.hpp"
#include "onnxlite/ops/unary/functions.hpp"
#include "onnxlite/ops/unary/logic.hpp"

namespace onnxlite::detail {

using unary_ops =
    OpSet<ops::Relu, ops::LeakyRelu, ops::Elu, ops::Celu, ops::Selu, ops::Sigmoid, ops::HardSigmoid, ops::HardSwish,
          ops::Swish, ops::Softplus, ops::Mish, ops::Gelu, ops::Softsign, ops::ThresholdedRelu, ops::Shrink, ops::Neg,
          ops::Abs, ops::Sign, ops::Sqrt, ops::Reciprocal, ops::Floor, ops::Ceil, ops::Round, ops::Clip, ops::Exp,
          ops::Log, ops::Expm1, ops::Log1p, ops::Tanh, ops::Erf, ops::Sin, ops::Cos, ops::Tan, ops::Asin, ops::Acos,
          ops::Atan, ops::Sinh, ops::Cosh, ops::Asinh, ops::Acosh, ops::Atanh, ops::Not, ops::BitwiseNot, ops::IsNaN,
          ops::IsInf, Activations>;

}  // namespace onnxlite::detail
