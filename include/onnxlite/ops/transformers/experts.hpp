// Mixtures of experts: each token goes through the feed-forward layers that its router likes best. QMoE dequantises
// its weights once, so it takes the memory of a float model.
#pragma once

#include "onnxlite/ops/indexing/gather_elements.hpp"
#include "onnxlite/ops/indexing/top_k.hpp"
#include "onnxlite/ops/linear.hpp"
#include "onnxlite/ops/norm/softmax.hpp"
#include "onnxlite/ops/quantized/dequantize_linear.hpp"
#include "onnxlite/ops/quantized/unpack_bits.hpp"
#include "onnxlite/ops/reduce.hpp"
#include "onnxlite/ops/shared/choice.hpp"
#include "onnxlite/ops/transformers/expansion.hpp"
#include "onnxlite/ops/unary.hpp"

namespace onnxlite::detail {

class ExpertsExpansion : TransformerExpansion {
public:
    using TransformerExpansion::TransformerExpansion;
    using Companions =
        OpSet<TransformerCompanions, ops::Clip, ops::Div, ops::GatherElements, ops::Gelu, ops::GroupedMatMul,
              ops::MatMul, ops::ReduceSum, ops::Relu, ops::Sigmoid, ops::Softmax, ops::TopK>;

    ONNXLITE_COLD constexpr bool expand() {
        if (!read_choice(r, "activation_type", {"relu", "gelu", "silu", "identity", "swiglu"}, activation_) ||
            !check()) {
            return false;
        }
        const ValueId width = size(r.in(X), -1);
        const ValueId count = whole(integer("k", 1));
        const ValueId chosen = r.add_with_outputs("TopK", {r.in(Router), count}, {}, 2)[1];
        const ValueId tokens = apply("Reshape", r.in(X), concat({whole(-1), width}));
        ValueId hidden = activated(layer(0, tokens, chosen));
        hidden = apply("Reshape", hidden, concat({whole(-1), size(hidden, 2)}));
        const ValueId results =
            apply("Reshape", layer(1, hidden, reshape(chosen, {-1, 1})), concat({whole(-1), count, width}));
        const ValueId y = apply("MatMul", unsqueeze(shares(chosen), {1}), results);
        return finish({r.add("Reshape", {y, apply("Shape", r.in(X))}, {{"allowzero", 1}})});
    }

private:
    enum class Activation : uint8_t { Relu, Gelu, Silu, Identity, SwiGlu };
    enum Input : uint8_t { X, Router, FirstWeights, FirstZeroPoints = 11, RouterWeights = 14 };

    constexpr bool is_quantized() const { return is_integer(r.input(FirstWeights).type); }
    constexpr ValueId real(float number) const { return r.number(r.input().type, static_cast<double>(number)); }

    // A layer's weights are followed by their scales, if they have any, and by its bias.
    constexpr int weights_of(int layer) const { return FirstWeights + layer * (is_quantized() ? 3 : 2); }
    constexpr int bias_of(int layer) const { return weights_of(layer + 1) - 1; }

    constexpr int64_t bits_of(int layer) const {
        return integer(layer == 0 ? "fc1_expert_weight_bits" : "fc2_expert_weight_bits",
                       integer("expert_weight_bits", 4));
    }

    ONNXLITE_COLD constexpr bool check() const {
        if (r.attributes().text("quant_type", "int") != "int") {
            return refuse("quant_type, if it is not int,");
        }
        if (activation_ == Activation::SwiGlu && integer("swiglu_fusion") != 1) {
            return refuse("swiglu_fusion, if it is not 1,");
        }
        if (integer("weights_prepacked") > 0) {
            return refuse("attribute ", "weights_prepacked");
        }
        if (is_quantized() && (!r.has_input(weights_of(0) + 1) || !r.has_input(weights_of(1) + 1))) {
            return r.invalid("its weights have no scales");
        }
        const Dim any = Dim::unknown();
        const Dims routes{r.input(X).count(0, r.input(X).rank() - 1), dim(r.in(FirstWeights), 0)};
        return is_count("k", 1) && lacks_flags({"use_sparse_mixer", "swiglu_limit_after_activation"}) &&
               lacks_inputs({weights_of(2), bias_of(2), FirstZeroPoints + 2, 15, 16, 17, 18, 19, 20}) &&
               has_shape(Router, routes) && has_shape(RouterWeights, routes) &&
               has_shape(weights_of(0), {routes[1], any, any}) && has_shape(weights_of(1), {routes[1], any, any});
    }

    /// How much each chosen expert counts.
    ONNXLITE_COLD constexpr ValueId shares(ValueId chosen) const {
        const auto of_chosen = [&](ValueId all) { return r.add("GatherElements", {all, chosen}, {{"axis", 1}}); };
        const bool is_normalized = r.attributes().flag("normalize_routing_weights");
        // ONNX Runtime's kernel for 3 bits never normalises router_weights. Its others always normalise scores.
        const bool has_three_bits = is_quantized() && (bits_of(0) == 3 || bits_of(1) == 3);
        if (r.has_input(RouterWeights)) {
            const ValueId given = of_chosen(r.in(RouterWeights));
            return is_normalized && !has_three_bits ? apply("Div", given, apply("ReduceSum", given, whole(1))) : given;
        }
        if (is_normalized || (is_quantized() && !has_three_bits)) {
            return apply("Softmax", of_chosen(r.in(Router)));
        }
        return of_chosen(apply("Softmax", r.in(Router)));
    }

    /// Weights lie as [experts, outputs, inputs], although older files declare the last two the other way round.
    ONNXLITE_COLD constexpr ValueId layer(int index, ValueId x, ValueId experts) const {
        ValueId weights = r.in(weights_of(index));
        if (is_quantized()) {
            weights = dequantized(index);
        } else if (index == 0) {
            weights = apply("Reshape", weights, concat({r.ints({0, -1}), size(r.in(X), -1)}));
        } else {
            weights = apply("Reshape", weights, concat({whole(0), size(r.in(X), -1), whole(-1)}));
        }
        return r.add("GroupedMatMul", {x, weights, experts, r.in(bias_of(index))}, {{"transB", 1}});
    }

    /// There is a scale for each output, or for each block of its inputs.
    ONNXLITE_COLD constexpr ValueId dequantized(int index) const {
        const auto unpacked = [&](ValueId packed, bool is_centred) {
            return r.add("onnxlite.UnpackBits", {packed}, {{"bits", bits_of(index)}, {"centred", is_centred}});
        };
        const ValueId given_scales = r.in(weights_of(index) + 1);
        const ValueId scales = reshape(r.cast(given_scales, DataType::Float), {0, 0, -1});
        ValueId zero_points = r.in(FirstZeroPoints + index);
        if (zero_points != none) {
            zero_points = slice(unpacked(zero_points, false), -1, whole(0), size(given_scales, -1));
            zero_points = reshape(zero_points, {0, 0, -1});
        }
        const ValueId rows = concat({whole(0), size(scales, 1), whole(-1)});
        const ValueId codes = unpacked(apply("Reshape", r.in(weights_of(index)), rows), zero_points == none);
        const int64_t block =
            r.info(given_scales).rank() == 3 && integer("block_size") > 0 ? integer("block_size") : most;
        return r.cast(r.add("DequantizeLinear", {codes, scales, zero_points}, {{"axis", 2}, {"block_size", block}}),
                      r.input().type);
    }

    ONNXLITE_COLD constexpr ValueId activated(ValueId x) const {
        switch (activation_) {
            case Activation::Relu:
                return apply("Relu", x);
            case Activation::Gelu:
                return r.add("Gelu", {x}, {{"approximate", std::string_view("tanh")}});
            case Activation::Silu:
                return apply("Mul", x, apply("Sigmoid", x));
            case Activation::SwiGlu:
                return gated(x);
            default:
                return x;
        }
    }

    /// Gates and values alternate.
    ONNXLITE_COLD constexpr ValueId gated(ValueId x) const {
        const Attributes& attributes = r.attributes();
        ValueId gates = r.add("Slice", {x, whole(0), whole(max_elements), whole(2), whole(2)});
        ValueId values = r.add("Slice", {x, whole(1), whole(max_elements), whole(2), whole(2)});
        if (attributes.has("swiglu_limit")) {
            const float limit = attributes.real("swiglu_limit");
            gates = r.add("Clip", {gates, none, real(limit)});
            values = r.add("Clip", {values, real(-limit), real(limit)});
        }
        const ValueId openings = apply("Sigmoid", apply("Mul", gates, real(attributes.real("activation_alpha", 1))));
        return apply("Mul", apply("Mul", gates, openings), sum(values, real(attributes.real("activation_beta"))));
    }

    Activation activation_ = Activation::Relu;
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct MoE : ExpandsWith<ExpertsExpansion> {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "MoE",
        .inputs =
            "input:T router_probs:T fc1_experts_weights:T fc1_experts_bias:T? fc2_experts_weights:T "
            "fc2_experts_bias:T? fc3_experts_weights:T? fc3_experts_bias:T?",
        .outputs = "output:T",
        .attributes =
            "activation_alpha:float activation_beta:float activation_type:string k:int "
            "normalize_routing_weights:int swiglu_fusion:int swiglu_limit:float "
            "swiglu_limit_after_activation:int use_sparse_mixer:int",
        .types = {types::floats},
        .family = OpFamily::Layer,
    };

    using Companions = ExpertsExpansion::Companions;
};

struct QMoE : ExpandsWith<ExpertsExpansion> {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "QMoE",
        .inputs =
            "input:T router_probs:T fc1_experts_weights:U fc1_scales:V? fc1_experts_bias:T? "
            "fc2_experts_weights:U fc2_scales:V? fc2_experts_bias:T? fc3_experts_weights:U? fc3_scales:V? "
            "fc3_experts_bias:T? fc1_zero_points:U? fc2_zero_points:U? fc3_zero_points:U? router_weights:T? "
            "fc1_global_scale:float? fc2_global_scale:float? fc1_act_scale:float? fc2_act_scale:float? "
            "fc1_act_block_scale:tensor? fc2_act_block_scale:tensor?",
        .outputs = "output:T",
        .attributes =
            "accuracy_level:int activation_alpha:float activation_beta:float activation_type:string "
            "block_size:int expert_weight_bits:int fc1_expert_weight_bits:int fc2_expert_weight_bits:int "
            "fc3_expert_weight_bits:int k:int normalize_routing_weights:int quant_type:string "
            "swiglu_fusion:int swiglu_limit:float swiglu_limit_after_activation:int use_sparse_mixer:int "
            "weights_prepacked:int",
        .types = {types::floats, DataType::UInt8, types::floats | types::tiny_floats},
        .family = OpFamily::Layer,
    };

    using Companions = OpSet<ExpertsExpansion::Companions, DequantizeLinear, UnpackBits>;
};

}  // namespace onnxlite::detail::builtin
