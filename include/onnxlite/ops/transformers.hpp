// ONNX Runtime's operators for transformers. None has a kernel: each expands into standard operators.
#pragma once

#include "onnxlite/ops/transformers/embedding.hpp"
#include "onnxlite/ops/transformers/experts.hpp"
#include "onnxlite/ops/transformers/group_query_attention.hpp"
#include "onnxlite/ops/transformers/multi_head_attention.hpp"
#include "onnxlite/ops/transformers/normalization.hpp"
#include "onnxlite/ops/transformers/recurrent_attention.hpp"
#include "onnxlite/ops/transformers/rotary.hpp"
#include "onnxlite/ops/transformers/self_attention.hpp"

namespace onnxlite::detail {

using transformers_ops =
    OpSet<ops::DecoderMaskedMultiHeadAttention, ops::EmbedLayerNormalization, ops::GatedAdd, ops::GatedRMSNorm,
          ops::GroupQueryAttention, ops::LinearAttentionGate, ops::MicrosoftAttention,
          ops::MicrosoftCausalConvWithState, ops::MicrosoftLinearAttention, ops::MicrosoftRotaryEmbedding, ops::MoE,
          ops::MRotaryEmbedding, ops::MultiHeadAttention, ops::QAttention, ops::QEmbedLayerNormalization, ops::QMoE,
          ops::SimplifiedLayerNormalization, ops::SkipLayerNormalization, ops::SkipSimplifiedLayerNormalization>;

}  // namespace onnxlite::detail
