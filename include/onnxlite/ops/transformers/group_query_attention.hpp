// ONNX Runtime's GroupQueryAttention. The past may be exactly as long as what it holds, or a larger buffer, and each
// sequence of a batch has its own length. So the new rows are written into the cache with TensorScatter, and ONNX's
// Attention reads that with `nonpad_kv_seqlen`. Where the cache is an executor's state, one step on its pages does all.
#pragma once

#include "onnxlite/ops/attention/attention.hpp"
#include "onnxlite/ops/attention/rotary_embedding.hpp"
#include "onnxlite/ops/indexing/tensor_scatter.hpp"
#include "onnxlite/ops/transformers/group_query_node.hpp"

namespace onnxlite::detail {

class GroupQueryExpansion : GroupQueryNode {
public:
    using GroupQueryNode::GroupQueryNode;
    using Companions = OpSet<TransformerCompanions, ops::Attention, ops::Max, ops::Min, ops::Pad, ops::RotaryEmbedding,
                             ops::TensorScatter>;

    ONNXLITE_COLD constexpr bool expand() {
        if (!check_attributes() || !check_inputs()) {
            return false;
        }
        if (can_page()) {
            return attend_on_pages();
        }
        read_heads();
        read_lengths();
        if (r.attributes().flag("do_rotary")) {
            rotate();
        }
        key_ = cached(PastKey, key_);
        value_ = cached(PastValue, value_);
        if (has_sink() || r.has_output(Scores)) {
            return attend_with_full_mask();
        }
        Attributes attributes = score_attributes();
        attributes.set({"is_causal", is_causal()});
        if (window() > 0) {
            attributes.set({"left_window_size", window() - 1});
        }
        const ValueId mask = r.has_input(Bias) ? as_addend(real_keys()) : real_keys();
        const ValueId y =
            r.add("Attention", {query_, key_, value_, mask, none, none, sum(starts_, length_)}, std::move(attributes));
        return finish({merge_heads(y), key_, value_});
    }

private:
    ONNXLITE_COLD constexpr void read_heads() {
        if (r.has_input(Key)) {
            query_ = split_heads(r.in(Query), heads());
            key_ = split_heads(r.in(Key), cache_heads());
            value_ = split_heads(r.in(Value), cache_heads());
            return;
        }
        const Vector<ValueId> parts = split_in_three(split_heads(r.in(Query), heads() + 2 * cache_heads()), 1,
                                                     r.ints({heads(), cache_heads(), cache_heads()}));
        query_ = parts[0];
        key_ = parts[1];
        value_ = parts[2];
    }

    ONNXLITE_COLD constexpr void read_lengths() {
        last_ = list(LastPositions);
        total_ = list(Total);
        length_ = size(r.in(Query), 1);
        starts_ = start_of(length_);
        // A layer that shares another's cache has no keys of its own.
        fresh_ = dim(key_, 2) == dim(query_, 2) ? length_ : size(key_, 2);
        fresh_starts_ = fresh_ == length_ ? starts_ : start_of(fresh_);
        // The cache grows by no more than the new rows, so lengths that claim a past which is not there are refused.
        const ValueId past = r.has_input(PastKey) ? size(r.in(PastKey), 2) : whole(0);
        growth_ = apply("Min", apply("Max", apply("Sub", total_, past), whole(0)), fresh_);
        capacity_ = sum(past, growth_);
        key_positions_ = range(capacity_);
    }

    /// Where the last `count` rows of each sequence start. A prompt that is padded at its end starts at 0, and a
    /// negative length stays negative, for TensorScatter to refuse.
    ONNXLITE_COLD constexpr ValueId start_of(ValueId count) const {
        return apply("Max", apply("Sub", last_, apply("Sub", count, whole(1))), apply("Min", last_, whole(0)));
    }

    /// [batch, length].
    constexpr ValueId query_positions() const { return sum(unsqueeze(starts_, {1}), range(length_)); }

    ONNXLITE_COLD constexpr void rotate() {
        ValueId positions = query_positions();
        if (r.has_input(Positions)) {
            // A first prompt counts on from the first of the given positions.
            const ValueId counted = sum(item(list(Positions), 0), positions);
            positions = where(apply("Equal", length_, total_), counted, r.in(Positions));
        }
        query_ = rotated(query_, positions);
        key_ = rotated(key_, fresh_ == length_ ? positions : slice(positions, 1, whole(0), fresh_));
    }

    /// The caches say how much of each head turns. If their width is not known at load, it must be the whole head.
    ONNXLITE_COLD constexpr ValueId rotated(ValueId x, ValueId positions) const {
        const Dim turned = dim(r.in(Cos), 1) * 2;
        return r.add("RotaryEmbedding", {x, r.in(Cos), r.in(Sin), positions},
                     {{"interleaved", integer("rotary_interleaved")},
                      {"rotary_embedding_dim", turned.is_known() ? turned.value() : 0}});
    }

    ONNXLITE_COLD constexpr ValueId padded(ValueId value, int axis, ValueId count) const {
        return r.add("Pad", {value, concat({whole(0), count}), none, whole(axis)});
    }

    /// The past of each sequence, then its new rows, then zeros.
    ONNXLITE_COLD constexpr ValueId cached(int past, ValueId fresh) const {
        ValueId cache = fresh;
        if (r.has_input(past)) {
            const ValueId is_past = apply("Less", unsqueeze(key_positions_, {1}), unsqueeze(fresh_starts_, {1, 2, 3}));
            cache = where(is_past, padded(r.in(past), 2, growth_), real(0));
        }
        return r.add("TensorScatter", {cache, fresh, fresh_starts_});
    }

    ONNXLITE_COLD constexpr Attributes score_attributes() const {
        Attributes attributes;
        if (r.attributes().real("scale") != 0) {
            pass_on("scale", attributes);
        }
        pass_on("softcap", attributes);
        return attributes;
    }

    /// Leaves out the padding of a prompt.
    constexpr ValueId real_keys() const { return apply("LessOrEqual", key_positions_, unsqueeze(last_, {1, 2, 3})); }

    ONNXLITE_COLD constexpr ValueId as_addend(ValueId visible) const {
        const ValueId bias = r.has_input(Bias) ? padded(r.in(Bias), 3, apply("Sub", capacity_, total_)) : real(0);
        return where(visible, bias, real(-std::numeric_limits<double>::infinity()));
    }

    ONNXLITE_COLD constexpr ValueId visible_keys() const {
        const ValueId positions = unsqueeze(query_positions(), {1, 3});
        ValueId visible = real_keys();
        if (is_causal()) {
            visible = apply("And", visible, apply("LessOrEqual", key_positions_, positions));
        }
        if (window() > 0) {
            visible = apply("And", visible, apply("Less", apply("Sub", positions, whole(window())), key_positions_));
        }
        return visible;
    }

    /// A sink is one more key and value of zeros, whose score comes from the mask, and which every query sees.
    ONNXLITE_COLD constexpr bool attend_with_full_mask() const {
        const ValueId visible = visible_keys();
        Vector<ValueId> inputs{query_, key_, value_, as_addend(visible)};
        if (has_sink()) {
            const ValueId column = concat({size(query_, 0), whole(heads()), length_, whole(1)});
            const ValueId sink = r.has_input(Sink) ? unsqueeze(r.in(Sink), {1, 2}) : real(0);
            inputs[1] = padded(key_, 2, whole(1));
            inputs[2] = padded(value_, 2, whole(1));
            inputs[3] = concat({apply("Expand", inputs[3], column), apply("Expand", sink, column)}, 3);
        }
        Attributes attributes = score_attributes();
        const ScoreStage stage = integer("qk_output") == 1 ? ScoreStage::Masked : ScoreStage::Weights;
        attributes.set({"qk_matmul_output_mode", static_cast<int>(stage)});
        const Vector<ValueId> results =
            r.add_with_outputs("Attention", std::move(inputs), std::move(attributes), r.has_output(Scores) ? 4 : 1);
        ValueId scores = none;
        if (r.has_output(Scores)) {
            scores = where(visible, slice(results.back(), 3, whole(0), capacity_), real(0));
            scores = slice(scores, 3, whole(0), total_);
        }
        return finish({merge_heads(results[0]), key_, value_, scores});
    }

    // With their heads split.
    ValueId query_ = none;
    ValueId key_ = none;
    ValueId value_ = none;

    // A position for each sequence: of its last token, its first query and its first new key.
    ValueId last_ = none;
    ValueId starts_ = none;
    ValueId fresh_starts_ = none;

    // Counts of rows: of the longest sequence, the queries, the new keys, what the cache gains and what it then has.
    ValueId total_ = none;
    ValueId length_ = none;
    ValueId fresh_ = none;
    ValueId growth_ = none;
    ValueId capacity_ = none;

    ValueId key_positions_ = none;
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct GroupQueryAttention : ExpandsWith<GroupQueryExpansion> {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "GroupQueryAttention",
        .inputs =
            "query:T key:T? value:T? past_key:U? past_value:U? seqlens_k:int32 total_sequence_length:int32 "
            "cos_cache:T? sin_cache:T? position_ids:int64? attention_bias:T? head_sink:T? k_scale:float? "
            "v_scale:float? q_norm_weight:T? k_norm_weight:T? query_seqlens:int32?",
        .outputs = "output:T present_key:T? present_value:T? output_qk:T?",
        .attributes =
            "causal:int do_rotary:int k_norm_epsilon:float k_quant_type:string kv_cache_bit_width:int "
            "kv_num_heads:int! local_window_size:int num_heads:int! q_norm_epsilon:float "
            "qk_norm_epsilon:float qk_output:int rotary_interleaved:int scale:float sliding_window_cache:int "
            "smooth_softmax:int softcap:float v_quant_type:string",
        .types = {types::floats, types::floats | types::bytes},
        .family = OpFamily::Layer,
    };

    using Companions = GroupQueryExpansion::Companions;
};

}  // namespace onnxlite::detail::builtin
