// The first layer of BERT: the normalised sum of the embeddings of words, positions and segments.
#pragma once

#include "onnxlite/ops/norm/layer_normalization.hpp"
#include "onnxlite/ops/quantized/dequantize_linear.hpp"
#include "onnxlite/ops/reduce.hpp"
#include "onnxlite/ops/transformers/expansion.hpp"

namespace onnxlite::detail {

class EmbeddingExpansion : TransformerExpansion {
public:
    using TransformerExpansion::TransformerExpansion;
    using Companions = OpSet<TransformerCompanions, ops::LayerNormalization, ops::ReduceSum>;

    ONNXLITE_COLD constexpr bool expand() const {
        if (!check()) {
            return false;
        }
        const bool has_positions = !is_quantized() && r.has_input(PositionIds);
        const ValueId positions = has_positions ? r.in(PositionIds) : range(size(r.in(WordIds), 1));
        ValueId total = sum(read(Words, r.in(WordIds)), read(Positions, positions));
        if (r.has_input(Segments)) {
            total = sum(total, read(Segments, r.in(SegmentIds)));
        }
        const ValueId y = r.add("LayerNormalization", {total, read(Gamma), read(Beta)},
                                {{"epsilon", r.attributes().real("epsilon", 1e-12F)}});
        return finish({y, r.has_output(1) ? lengths() : none, total});
    }

private:
    enum Input : uint8_t { WordIds, SegmentIds, Words, Positions, Segments, Gamma, Beta, Mask, PositionIds };

    // From a quantised input to its scale and its zero point.
    static constexpr int to_scale = 6;
    static constexpr int to_zero_point = 11;

    constexpr bool is_quantized() const { return is_integer(r.input(Words).type); }

    ONNXLITE_COLD constexpr bool check() const {
        const Dims ids{dim(r.in(WordIds), 0), dim(r.in(WordIds), 1)};
        const Dim width = dim(r.in(Words), 1);
        for (const int table : {Words, Positions, Segments}) {
            if (!has_shape(table, {Dim::unknown(), width})) {
                return false;
            }
        }
        return has_shape(WordIds, ids) && has_shape(SegmentIds, ids) && has_shape(Mask, ids) &&
               has_shape(Gamma, {width}) && has_shape(Beta, {width}) && come_together(SegmentIds, Segments) &&
               (is_quantized() ? come_together(Segments, Segments + to_scale)
                               : has_shape(PositionIds, {Dim::unknown(), ids[1]}));
    }

    /// The rows of an input, or all of it, as real numbers.
    ONNXLITE_COLD constexpr ValueId read(int index, ValueId rows = none) const {
        const ValueId stored = rows != none ? gather(r.in(index), rows) : r.in(index);
        if (!is_quantized()) {
            return stored;
        }
        return r.add("DequantizeLinear", {stored, r.in(index + to_scale), r.in(index + to_zero_point)});
    }

    /// The number of ones in each row of the mask, or zeros if there is no mask.
    ONNXLITE_COLD constexpr ValueId lengths() const {
        if (!r.has_input(Mask)) {
            return apply("Expand", r.number(DataType::Int32, 0), size(r.in(WordIds), 0));
        }
        const ValueId ones = r.cast(apply("Equal", r.in(Mask), r.number(DataType::Int32, 1)), DataType::Int32);
        return r.add("ReduceSum", {ones, whole(1)}, {{"keepdims", 0}});
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct EmbedLayerNormalization : ExpandsWith<EmbeddingExpansion> {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "EmbedLayerNormalization",
        .inputs =
            "input_ids:int32 segment_ids:int32? word_embedding:T position_embedding:T segment_embedding:T? "
            "gamma:T beta:T mask:int32? position_ids:int32?",
        .outputs = "output:T mask_index:int32? embedding_sum:T?",
        .attributes = "epsilon:float mask_index_type:int",
        .types = {types::floats},
        .family = OpFamily::Normalization,
    };

    using Companions = EmbeddingExpansion::Companions;
};

struct QEmbedLayerNormalization : ExpandsWith<EmbeddingExpansion> {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "QEmbedLayerNormalization",
        .inputs =
            "input_ids:int32 segment_ids:int32? word_embedding:T position_embedding:T segment_embedding:T? "
            "gamma:T beta:T mask:int32? word_embedding_scale:float position_embedding_scale:float "
            "segment_embedding_scale:float? gamma_scale:float beta_scale:float word_embedding_zero_point:T "
            "position_embedding_zero_point:T segment_embedding_zero_point:T? gamma_zero_point:T "
            "beta_zero_point:T",
        .outputs = "layernorm_out:float mask_index_out:int32?",
        .attributes = "epsilon:float",
        .types = {types::bytes},
        .family = OpFamily::Normalization,
    };

    using Companions = OpSet<EmbeddingExpansion::Companions, DequantizeLinear>;
};

}  // namespace onnxlite::detail::builtin
