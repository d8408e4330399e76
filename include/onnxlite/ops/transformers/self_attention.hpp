// ONNX Runtime's Attention and QAttention, which also project their input to queries, keys and values. Each of the
// three gets a product of its own, so the weights are split once, and no result has to be.
#pragma once

#include "onnxlite/ops/linear/matmul.hpp"
#include "onnxlite/ops/quantized/products.hpp"
#include "onnxlite/ops/transformers/masked_attention.hpp"

namespace onnxlite::detail {

class SelfAttentionExpansion : public MaskedAttentionExpansion {
public:
    using MaskedAttentionExpansion::MaskedAttentionExpansion;

    ONNXLITE_COLD constexpr bool expand() const {
        const bool is_quantized = is_integer(r.input().type);
        const int mask = is_quantized ? 5 : 3;
        const int past = is_quantized ? 8 : 4;
        if (!check(past) || !check_mask(mask)) {
            return false;
        }
        const std::span<const int64_t> widths = r.attributes().ints("qkv_hidden_sizes");
        const ValueId sizes = widths.empty() ? none : r.ints(widths);
        Vector<ValueId> parts = split_in_three(r.in(Weights), 1, sizes);
        const Vector<ValueId> biases = split_in_three(r.in(Bias), 0, sizes);
        if (is_quantized) {
            multiply_integers(parts);
        }
        for (int i = 0; i < 3; ++i) {
            parts[i] = sum(is_quantized ? parts[i] : apply("MatMul", r.in(), parts[i]), biases[i]);
        }
        Operands operands{parts[0], parts[1], parts[2], none, none, mask, is_quantized ? none : r.in(ScoreBias)};
        if (r.has_input(past)) {
            operands.past_key = item(r.in(past), 0);
            operands.past_value = item(r.in(past), 1);
        }
        if (!r.has_output(1)) {
            return finish(attend(operands, 1));
        }
        const Vector<ValueId> results = attend(operands, 3);
        return finish({results[0], concat({unsqueeze(results[1], {0}), unsqueeze(results[2], {0})})});
    }

private:
    enum Input : uint8_t { Weights = 1, Bias, ScoreBias = 5 };
    enum QuantizedInput : uint8_t { InputScale = 3, WeightScale, InputZeroPoint = 6, WeightZeroPoint };

    ONNXLITE_COLD constexpr bool check(int past) const {
        const Dim any = Dim::unknown();
        const Dim width = dim(r.in(Weights), 1);
        const size_t widths = r.attributes().ints("qkv_hidden_sizes").size();
        if (widths == 0 ? differ(width % 3, 0) : widths != 3) {
            return r.fail("its weights need three equal parts, or three qkv_hidden_sizes");
        }
        return is_count("num_heads") && lacks_flags({"do_rotary", "past_present_share_buffer"}) &&
               has_shape(0, {any, any, dim(r.in(Weights), 0)}) && has_shape(Weights, {any, any}) &&
               has_shape(Bias, {width}) && has_shape(past, {2, dim(r.in(), 0), integer("num_heads"), any, any});
    }

    /// Replaces each part of the weights by its product with the input.
    ONNXLITE_COLD constexpr void multiply_integers(Vector<ValueId>& parts) const {
        const Vector<ValueId> scales = split_columns(WeightScale);
        const Vector<ValueId> zero_points = split_columns(WeightZeroPoint);
        for (int i = 0; i < 3; ++i) {
            const ValueId sums = r.add("MatMulInteger", {r.in(), parts[i], r.in(InputZeroPoint), zero_points[i]});
            parts[i] = apply("Mul", r.cast(sums, r.input(Bias).type), apply("Mul", r.in(InputScale), scales[i]));
        }
    }

    /// For an input that has one number, or one for each column of the weights.
    ONNXLITE_COLD constexpr Vector<ValueId> split_columns(int index) const {
        if (!r.has_input(index) || r.input(index).count() == 1) {
            return {r.in(index), r.in(index), r.in(index)};
        }
        return split_in_three(apply("Expand", r.in(index), size(r.in(Weights), 1)), 0, none);
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct MicrosoftAttention : ExpandsWith<SelfAttentionExpansion> {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "Attention",
        .inputs = "input:T weights:T bias:T? mask_index:int32? past:T? attention_bias:T? past_sequence_length:int32?",
        .outputs = "output:T present:T?",
        .attributes =
            "do_rotary:int mask_filter_value:float num_heads:int! past_present_share_buffer:int "
            "qkv_hidden_sizes:ints rotary_embedding_dim:int scale:float unidirectional:int",
        .types = {types::floats},
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<SelfAttentionExpansion::Companions, MatMul>;
};

struct QAttention : ExpandsWith<SelfAttentionExpansion> {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "QAttention",
        .inputs =
            "input:U weight:V bias:T input_scale:T weight_scale:T mask_index:int32? input_zero_point:U? "
            "weight_zero_point:V? past:T?",
        .outputs = "output:T present:T?",
        .attributes =
            "do_rotary:int mask_filter_value:float num_heads:int! past_present_share_buffer:int scale:float "
            "unidirectional:int",
        .types = {DataType::Float, types::bytes, types::bytes},
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<SelfAttentionExpansion::Companions, MatMulInteger>;
};

}  // namespace onnxlite::detail::builtin
