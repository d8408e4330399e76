// Attention and rotary position embedding.
#pragma once

#include "onnxlite/ops/attention/attention.hpp"
#include "onnxlite/ops/attention/fused_attention.hpp"
#include "onnxlite/ops/attention/rotary_embedding.hpp"

namespace onnxlite::detail {

using attention_ops = OpSet<ops::Attention, FusedAttention, ops::RotaryEmbedding>;

}  // namespace onnxlite::detail
