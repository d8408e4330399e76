// ONNX Runtime's MultiHeadAttention, and its form for one step of a decoder.
#pragma once

#include "onnxlite/ops/indexing/tensor_scatter.hpp"
#include "onnxlite/ops/transformers/masked_attention.hpp"

namespace onnxlite::detail {

class MultiHeadExpansion : MaskedAttentionExpansion {
public:
    /// Where the operator has its inputs after the query, the key and the value.
    struct Places {
        int bias;
        int mask;
        int score_bias;
        int past_key;  ///< The past value and the past's length follow.
    };

    using Companions = OpSet<MaskedAttentionExpansion::Companions, ops::TensorScatter>;

    constexpr MultiHeadExpansion(Rewriter& rewriter, const Places& places)
        : MaskedAttentionExpansion(rewriter), at_(places) {}

    ONNXLITE_COLD constexpr bool expand() const {
        if (!is_count("num_heads") || !come_together(at_.past_key, at_.past_key + 1) || !check_mask(at_.mask) ||
            !has_rank(Key, 3, 5)) {
            return false;
        }
        Operands in{r.in(Query), r.in(Key),           r.in(Value), r.in(at_.past_key), r.in(at_.past_key + 1),
                    at_.mask,    r.in(at_.score_bias)};
        if (!r.has_input(Value) && !unpack(in)) {
            return false;
        }
        if (in.key == none) {
            return r.invalid("it has a value, but no key");
        }
        add_bias(in);
        if (in.past_key != none && r.has_input(at_.past_key + 2)) {
            return attend_with_buffers(in);
        }
        return finish(attend(in, r.has_output(3) ? 4 : (r.has_output(1) || r.has_output(2) ? 3 : 1)));
    }

private:
    enum Input : uint8_t { Query, Key, Value, CacheIndirection = 9 };

    /// The key holds the value too, or the query holds all three.
    ONNXLITE_COLD constexpr bool unpack(Operands& in) const {
        if (!r.has_input(Key) && r.input(Query).rank() == 3) {
            const Vector<ValueId> parts = split_in_three(in.query, 2, none);
            in.query = parts[0];
            in.key = parts[1];
            in.value = parts[2];
            return true;
        }
        const int packed = r.has_input(Key) ? Key : Query;
        const auto part = [&](int index) {
            const ValueId heads = r.add("Gather", {r.in(packed), whole(index - packed)}, {{"axis", 3}});
            return reshape(heads, {0, 0, -1});
        };
        if (!has_shape(packed, {Dim::unknown(), Dim::unknown(), integer("num_heads"), 3 - packed, Dim::unknown()})) {
            return false;
        }
        in.query = packed == Query ? part(Query) : in.query;
        in.key = part(Key);
        in.value = part(Value);
        return true;
    }

    /// Keys and values whose heads are split come from an earlier run, and have their bias already.
    ONNXLITE_COLD constexpr void add_bias(Operands& in) const {
        if (!r.has_input(at_.bias)) {
            return;
        }
        const ValueId width = size(in.query, 2);
        if (r.info(in.key).rank() == 4) {
            in.query = sum(in.query, slice(r.in(at_.bias), 0, whole(0), width));
            return;
        }
        const Vector<ValueId> biases = split_in_three(r.in(at_.bias), 0, concat({width, width, size(in.value, 2)}));
        in.query = sum(in.query, biases[0]);
        in.key = sum(in.key, biases[1]);
        in.value = sum(in.value, biases[2]);
    }

    /// The past is the start of buffers of fixed size. The present is those buffers, with the new rows written in.
    ONNXLITE_COLD constexpr bool attend_with_buffers(Operands in) const {
        const ValueId length = reshape(list(at_.past_key + 2), {1});
        const ValueId starts = apply("Expand", length, size(in.query, 0));
        const auto written = [&](ValueId buffer, ValueId fresh) {
            return r.add("TensorScatter", {buffer, split_heads(fresh, integer("num_heads")), starts});
        };
        const ValueId present_key = written(in.past_key, in.key);
        const ValueId present_value = written(in.past_value, in.value);
        in.past_key = start_of(present_key, length);
        in.past_value = start_of(present_value, length);
        Vector<ValueId> results = attend(in, r.has_output(3) ? 4 : 1);
        return finish({results[0], present_key, present_value, results.back()});
    }

    /// In a beam search, `cache_indirection` says for each beam and position which beam's buffer has that row.
    ONNXLITE_COLD constexpr ValueId start_of(ValueId buffer, ValueId length) const {
        const ValueId beams = r.in(CacheIndirection);
        if (beams == none) {
            return slice(buffer, 2, whole(0), length);
        }
        const ValueId heads = whole(integer("num_heads"));
        const ValueId first_beams = apply("Mul", unsqueeze(range(size(beams, 0)), {1, 2}), size(beams, 1));
        const ValueId sources = sum(first_beams, r.cast(slice(beams, 2, whole(0), length), DataType::Int64));
        const ValueId sequences =
            r.add("Reshape", {sources, concat({size(buffer, 0), whole(1), length})}, {{"allowzero", 1}});
        const ValueId planes = sum(apply("Mul", sequences, heads), unsqueeze(range(heads), {1}));
        const ValueId rows = sum(apply("Mul", planes, size(buffer, 2)), range(length));
        return gather(apply("Reshape", buffer, concat({whole(-1), size(buffer, 3)})), rows);
    }

    Places at_;
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct MultiHeadAttention {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "MultiHeadAttention",
        .inputs =
            "query:T key:T? value:T? bias:T? key_padding_mask:int32? attention_bias:T? past_key:T? past_value:T? "
            "past_sequence_length:int32? cache_indirection:int32?",
        .outputs = "output:T present_key:T? present_value:T? qk:T?",
        .attributes = "mask_filter_value:float num_heads:int! scale:float unidirectional:int",
        .types = {types::floats},
        .family = OpFamily::Layer,
    };

    using Companions = MultiHeadExpansion::Companions;

    static constexpr bool expand(Rewriter& r) {
        return MultiHeadExpansion(r, {.bias = 3, .mask = 4, .score_bias = 5, .past_key = 6}).expand();
    }
};

/// `beam_width` only repeats a size of `cache_indirection`.
struct DecoderMaskedMultiHeadAttention {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "DecoderMaskedMultiHeadAttention",
        .inputs =
            "query:T key:T? value:T? mask_index:int32? attention_bias:T? past_key:T? past_value:T? "
            "past_sequence_length:int32? beam_width:int32? cache_indirection:int32? bias:T?",
        .outputs = "output:T present_key:T? present_value:T? qk:T?",
        .attributes = "mask_filter_value:float num_heads:int! output_qk:int past_present_share_buffer:int scale:float",
        .types = {types::floats},
        .family = OpFamily::Layer,
    };

    using Companions = MultiHeadExpansion::Companions;

    static constexpr bool expand(Rewriter& r) {
        return MultiHeadExpansion(r, {.bias = 10, .mask = 3, .score_bias = 4, .past_key = 5}).expand();
    }
};

}  // namespace onnxlite::detail::builtin
