// The layers of recent language models, other than plain attention.
#pragma once

#include "onnxlite/ops/sequence_models/causal_conv.hpp"
#include "onnxlite/ops/sequence_models/flex_attention.hpp"
#include "onnxlite/ops/sequence_models/gated_activations.hpp"
#include "onnxlite/ops/sequence_models/linear_attention.hpp"

namespace onnxlite::detail {

using sequence_models_ops =
    OpSet<ops::CausalConvWithState, ops::FlexAttention, ops::GeGLU, ops::LinearAttention, ops::SwiGLU>;

}  // namespace onnxlite::detail
