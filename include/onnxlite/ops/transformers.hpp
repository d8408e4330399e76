// ONNX Runtime's operators for transformers. None has a kernel: each expands into standard operators.
#pragma once

#include "onnxlite/ops/transformers/embedding.hpp"
#include "onnxlite/ops/transformers/group_query_attention.hpp"
#include "onnxlite/ops/transformers/multi_head_attention.hpp"
#include "onnxlite/ops/transformers/normalization.hpp"
#include "onnxlite/ops/transformers/rotary.hpp"
#include "onnxlite/ops/transformers/self_attention.hpp"

namespace onnxlite::detail {

using transformers_ops =
    OpSet<ops::DecoderMaskedMultiHeadAttention, ops::EmbedLayerNormalization, ops::GatedRMSNorm,
          ops::GroupQueryAttention, ops::MicrosoftAttention, ops::MicrosoftRotaryEmbedding, ops::MRotaryEmbedding,
          ops::MultiHeadAttention, ops::QAttention, ops::QEmbedLayerNormalization, ops::SimplifiedLayerNormalization,
          ops::SkipLayerNormalization, ops::SkipSimplifiedLayerNormalization>;

}  // namespace onnxlite::detail
