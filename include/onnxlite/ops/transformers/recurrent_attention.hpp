// The layers of models that keep a state of fixed size in place of a cache. ONNX has since adopted the two main ones.
#pragma once

#include "onnxlite/ops/sequence_models/causal_conv.hpp"
#include "onnxlite/ops/sequence_models/linear_attention.hpp"
#include "onnxlite/ops/transformers/expansion.hpp"
#include "onnxlite/ops/unary.hpp"

namespace onnxlite::detail::builtin {

/// Unlike in ONNX's, the queries and the keys may have fewer heads than the values.
struct MicrosoftLinearAttention {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "LinearAttention",
        .inputs = "query:T key:T value:T past_state:U? decay:T? beta:T?",
        .outputs = "output:T present_state:U?",
        .attributes =
            "chunk_size:int kv_num_heads:int! q_num_heads:int! scale:float state_window:int update_rule:string",
        .types = {types::floats, types::floats},
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<TransformerCompanions, Div, LinearAttention>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const TransformerExpansion steps(r);
        if (!steps.is_count("q_num_heads") || !steps.is_count("kv_num_heads") || !steps.lacks_flags({"state_window"})) {
            return false;
        }
        const int64_t query_heads = r.attributes().integer("q_num_heads");
        const int64_t heads = r.attributes().integer("kv_num_heads");
        const ValueId depth = steps.apply("Div", steps.size(r.in(), 2), steps.whole(query_heads));
        const auto with_all_heads = [&](ValueId x) {
            x = steps.apply("Reshape", x, steps.concat({r.ints({0, 0, -1, 1}), depth}));
            const ValueId times = steps.apply("Div", steps.whole(heads), steps.size(x, 2));
            return steps.reshape(steps.apply("Expand", x, steps.concat({times, depth})), {0, 0, -1});
        };
        const ValueId query = query_heads < heads ? with_all_heads(r.in(0)) : r.in(0);
        Attributes attributes{{"q_num_heads", std::max(query_heads, heads)}, {"kv_num_heads", heads}};
        steps.pass_on("scale", attributes);
        steps.pass_on("update_rule", attributes);
        return steps.finish(r.add_with_outputs("LinearAttention",
                                               {query, with_all_heads(r.in(1)), r.in(2), r.in(3), r.in(4), r.in(5)},
                                               std::move(attributes), 2));
    }
};

struct MicrosoftCausalConvWithState {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "CausalConvWithState",
        .inputs = "input:T weight:T bias:T? past_state:T?",
        .outputs = "output:T present_state:T?",
        .attributes =
            "activation:string channels_last:int dilation:int input_channel_offset:int input_channels:int "
            "ndim:int state_channels_last:int state_length:int state_update_capacity:int state_window:int",
        .types = {types::floats},
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<CausalConvWithState>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const TransformerExpansion steps(r);
        if (r.attributes().integer("ndim", 1) != 1 || r.attributes().integer("state_channels_last") > 0) {
            return steps.refuse("ndim, if it is not 1, or state_channels_last");
        }
        Attributes attributes;
        steps.pass_on("activation", attributes);
        steps.pass_on("dilation", attributes);
        return steps.lacks_flags({"channels_last", "input_channel_offset", "input_channels", "state_length",
                                  "state_update_capacity", "state_window"}) &&
               steps.finish(r.add_with_outputs("CausalConvWithState", {r.in(0), r.in(1), r.in(2), r.in(3)},
                                               std::move(attributes), 2));
    }
};

/// Makes the inputs `decay` and `beta` of LinearAttention.
struct LinearAttentionGate {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "LinearAttentionGate",
        .inputs = "a:T dt_bias:float decay_scale:float b:T?",
        .outputs = "decay:T beta:T?",
        .types = {types::floats},
        .family = OpFamily::Activation,
    };

    using Companions = OpSet<Add, Cast, Mul, Sigmoid, Softplus>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const TransformerExpansion steps(r);
        if (r.has_output(1) && !r.has_input(3)) {
            return r.invalid("its output beta needs the input b");
        }
        const ValueId rate = steps.apply("Softplus", steps.sum(r.cast(r.in(), DataType::Float), r.in(1)));
        const ValueId decay = r.narrow(steps.apply("Mul", rate, r.in(2)), r.input().type);
        return steps.finish({decay, r.has_output(1) ? steps.apply("Sigmoid", r.in(3)) : none});
    }
};

struct GatedAdd {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "GatedAdd",
        .inputs = "X:T Y:T gate:T gate_weight:T?",
        .outputs = "output:T",
        .types = {types::floats},
        .family = OpFamily::Arithmetic,
    };

    using Companions = OpSet<Add, Mul>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const TransformerExpansion steps(r);
        return steps.lacks_inputs({3}) && steps.finish({steps.sum(r.in(0), steps.apply("Mul", r.in(1), r.in(2)))});
    }
};

}  // namespace onnxlite::detail::builtin
