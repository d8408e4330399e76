// Reads and checks a GroupQueryAttention, and makes one step of it where its cache is an executor's state.
#pragma once

#include "onnxlite/ops/transformers/expansion.hpp"

namespace onnxlite::detail {

class GroupQueryNode : protected TransformerExpansion {
public:
    using TransformerExpansion::TransformerExpansion;

protected:
    enum Input : uint8_t {
        Query,
        Key,
        Value,
        PastKey,
        PastValue,
        LastPositions,
        Total,
        Cos,
        Sin,
        Positions,
        Bias,
        Sink,
        KeyScale,
        ValueScale,
        QueryNorm,
        KeyNorm,
        QueryLengths,
    };

    enum Output : uint8_t { Scores = 3 };

    constexpr int64_t heads() const { return integer("num_heads"); }
    constexpr int64_t cache_heads() const { return integer("kv_num_heads"); }
    constexpr bool is_causal() const { return r.attributes().flag("causal", true); }
    constexpr bool has_sink() const { return r.has_input(Sink) || integer("smooth_softmax") == 1; }
    constexpr ValueId real(double number) const { return r.number(r.input().type, number); }

    /// It counts the query's own position.
    constexpr int64_t window() const { return integer("local_window_size", -1); }

    ONNXLITE_COLD constexpr bool check_attributes() const {
        for (const std::string_view name : {"k_quant_type", "v_quant_type"}) {
            if (r.attributes().text(name, "NONE") != "NONE") {
                return refuse("attribute ", name);
            }
        }
        if (!is_count("num_heads") || !is_count("kv_num_heads") || !lacks_flags({"sliding_window_cache"})) {
            return false;
        }
        if (heads() % cache_heads() != 0) {
            return r.invalid("num_heads is ", heads(), ", which is no multiple of kv_num_heads, ", cache_heads());
        }
        if (window() != -1 && (window() < 1 || !is_causal())) {
            return r.invalid("local_window_size is ", window(), "; it must be -1, or positive and causal");
        }
        return !r.has_output(Scores) || integer("qk_output") == 1 || integer("qk_output") == 2 ||
               r.invalid("its output output_qk needs a qk_output of 1 or 2");
    }

    ONNXLITE_COLD constexpr bool check_inputs() const {
        const Dim any = Dim::unknown();
        const Dim batch = dim(r.in(Query), 0);
        if (r.attributes().flag("do_rotary") && (!r.has_input(Cos) || !r.has_input(Sin))) {
            return r.invalid("do_rotary needs cos_cache and sin_cache");
        }
        if (differ(r.input(LastPositions).count(), batch) || differ(r.input(Total).count(), 1)) {
            return r.fail("it needs a seqlens_k for each of ", batch, " sequences, and one total_sequence_length");
        }
        return lacks_inputs({KeyScale, ValueScale, QueryNorm, KeyNorm, QueryLengths}) && come_together(Key, Value) &&
               come_together(PastKey, PastValue) && has_shape(Query, {any, any, any}) &&
               has_shape(Key, {batch, any, any}) && has_shape(PastKey, {batch, cache_heads(), any, any}) &&
               has_shape(PastValue, {batch, cache_heads(), dim(r.in(PastKey), 2), any}) && has_shape(Sink, {heads()});
    }

    /// The tie from this output to that input, if it may become a paged cache.
    ONNXLITE_COLD constexpr int private_tie(int past) const {
        const Graph& graph = graph_of(r);
        for (int i = 0; i < static_cast<int>(graph.caches.size()); ++i) {
            const CacheTie& tie = graph.caches[i];
            if (tie.is_private && tie.input == r.in(past) && r.input(past).type == r.input().type &&
                graph.blocks[Graph::main].outputs[tie.output] == r.out(1 + past - PastKey)) {
                return i;
            }
        }
        return none;
    }

    constexpr bool can_page() const {
        return private_tie(PastKey) != none && private_tie(PastValue) != none && !r.has_output(Scores) &&
               r.has("onnxlite.CachedGroupAttention");
    }

    /// Exporters compute it from a shape, so it would be known, and each token would have every layer planned again.
    /// The layers share one step that hides it.
    ONNXLITE_COLD constexpr ValueId hidden_total() const {
        const Graph& graph = graph_of(r);
        for (const CacheTie& tie : graph.caches) {
            const ValueId output = tie.role != CacheRole::None ? graph.blocks[Graph::main].outputs[tie.output] : none;
            const Node* layer = r.producer(output, "onnxlite.CachedGroupAttention");
            const Node* step = layer != nullptr ? r.producer(layer->input(4), "onnxlite.HideLength") : nullptr;
            if (step != nullptr && step->input(0) == r.in(Total)) {
                return step->output();
            }
        }
        return r.producer(r.in(Total)) != nullptr ? r.add("onnxlite.HideLength", {r.in(Total)}) : r.in(Total);
    }

    ONNXLITE_COLD constexpr bool attend_on_pages() const {
        const ValueId total = hidden_total();
        const auto floats = [&](int index) { return r.cast(r.in(index), DataType::Float); };
        const bool rotates = r.attributes().flag("do_rotary");
        const auto if_rotating = [&](int index) { return rotates ? r.in(index) : none; };
        ValueId sink = floats(Sink);
        if (sink == none && has_sink()) {
            sink = apply("Expand", r.number(DataType::Float, 0), whole(heads()));
        }
        Attributes attributes = r.attributes();
        for (const int past : {PastKey, PastValue}) {
            attributes.set({past == PastKey ? "key_cache" : "value_cache", private_tie(past)});
            CacheTie& tie = graph_of(r).caches[private_tie(past)];
            tie.role = past == PastKey ? CacheRole::Keys : CacheRole::Values;
            tie.result = r.input(past);
            tie.result.dims[1] = cache_heads();
            tie.result.dims[2] = Dim::unknown();
        }
        const Vector<ValueId> results =
            r.add_with_outputs("onnxlite.CachedGroupAttention",
                               {floats(Query), floats(Key), floats(Value), r.in(LastPositions), total, if_rotating(Cos),
                                if_rotating(Sin), if_rotating(Positions), floats(Bias), sink},
                               std::move(attributes), 2);
        return finish({r.narrow(results[0], r.input().type), results[1], results[1]});
    }
};

}  // namespace onnxlite::detail
