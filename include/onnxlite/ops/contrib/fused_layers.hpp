// The layers that ONNX Runtime's optimiser fuses. They are taken apart again, so that our own rules apply.
#pragma once

#include "onnxlite/ops/contrib/retired.hpp"

namespace onnxlite::detail {

/// An activation that a fused layer may name, and its attributes in the order of FusedConv's `activation_params`.
struct NamedActivation {
    std::string_view name;
    std::string_view parameters[2] = {};
};

inline constexpr NamedActivation named_activations[] = {
    {"Celu", {"alpha"}},
    {"Elu", {"alpha"}},
    {"HardSigmoid", {"alpha", "beta"}},
    {"HardSwish"},
    {"LeakyRelu", {"alpha"}},
    {"ParametricSoftplus", {"alpha", "beta"}},
    {"Relu"},
    {"ScaledTanh", {"alpha", "beta"}},
    {"Selu", {"alpha", "gamma"}},
    {"Sigmoid"},
    {"Silu"},
    {"Softplus"},
    {"Softsign"},
    {"Tanh"},
    {"ThresholdedRelu", {"alpha"}},
};

/// FusedConv lists the parameters, and FusedGemm has an attribute for each, such as `activation_alpha`.
ONNXLITE_COLD constexpr Attributes activation_attributes(const Rewriter& r, const NamedActivation& activation) {
    constexpr std::string_view prefix = "activation_";
    const std::span<const float> listed = r.attributes().reals("activation_params");
    Attributes attributes;
    for (size_t i = 0; i < 2 && !activation.parameters[i].empty(); ++i) {
        if (i < listed.size()) {
            attributes.set({activation.parameters[i], listed[i]});
        }
        for (const Attribute& given : r.attributes()) {
            if (given.name.starts_with(prefix) && given.name.substr(prefix.size()) == activation.parameters[i]) {
                attributes.set({activation.parameters[i], given.f});
            }
        }
    }
    return attributes;
}

/// Replaces the output by the node's activation of `value`.
ONNXLITE_COLD constexpr bool finish_with_activation(Rewriter& r, ValueId value) {
    const std::string_view name = r.attributes().text("activation");
    if (name.empty()) {
        return r.replace(r.out(), value);
    }
    if (name == "Clip") {
        const std::span<const float> bounds = r.attributes().reals("activation_params");
        if (bounds.size() != 2) {
            return r.invalid("its activation Clip needs two activation_params");
        }
        const ValueId low = r.number(r.input().type, static_cast<double>(bounds[0]));
        return r.replace(r.out(),
                         r.add("Clip", {value, low, r.number(r.input().type, static_cast<double>(bounds[1]))}));
    }
    for (const NamedActivation& activation : named_activations) {
        if (activation.name == name) {
            const OpName op({}, name == "Silu" ? "Swish" : name);
            return r.replace(r.out(), r.add(op, {value}, activation_attributes(r, activation)));
        }
    }
    return r.invalid("activation cannot be ", Quoted{name});
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

/// `Z` is added before the activation.
struct FusedConv {
    static constexpr Schema schema =
        contrib_schema("FusedConv", "X:T W:T B:T? Z:T?",
                       "activation:string activation_params:floats auto_pad:string dilations:ints group:int "
                       "kernel_shape:ints pads:ints strides:ints",
                       OpFamily::Layer);

    using Companions = OpSet<Add, Clip, Conv, HardSigmoid, HardSwish, LeakyRelu, Relu, Sigmoid, Swish, Tanh>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const ValueId sums = r.add("Conv", {r.in(0), r.in(1), r.in(2)}, attributes_apart_from(r, "activation"));
        return finish_with_activation(r, plus_input(r, sums, 3));
    }
};

struct FusedGemm {
    static constexpr Schema schema =
        contrib_schema("FusedGemm", "A:T B:T C:T?",
                       "activation:string activation_alpha:float activation_beta:float activation_gamma:float "
                       "alpha:float beta:float transA:int transB:int",
                       OpFamily::Layer);

    using Companions = OpSet<Celu, Elu, Gemm, HardSigmoid, LeakyRelu, ParametricSoftplus, Relu, ScaledTanh, Selu,
                             Sigmoid, Softsign, ThresholdedRelu>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        return finish_with_activation(r, r.add("Gemm", r.node().inputs, attributes_apart_from(r, "activation")));
    }
};

struct FusedMatMul {
    static constexpr Schema schema = contrib_schema(
        "FusedMatMul", "A:T B:T", "alpha:float transA:int transB:int transBatchA:int transBatchB:int", OpFamily::Layer);

    using Companions = OpSet<Concat, MatMul, Mul, Reshape, ShapeOf, Transpose>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const ValueId a = operand(r, 0, r.attributes().flag("transBatchA"), r.attributes().flag("transA"));
        const ValueId b = operand(r, 1, r.attributes().flag("transBatchB"), r.attributes().flag("transB"));
        return r.replace(r.out(), multiplied_by(r, r.add("MatMul", {a, b}), r.attributes().real("alpha", 1)));
    }

private:
    ONNXLITE_COLD static constexpr ValueId transposed_at_any_rank(Rewriter& r, ValueId x) {
        const ValueId batch = r.add("Shape", {x}, {{"end", -2}});
        const ValueId rows = r.add("Shape", {x}, {{"start", -2}, {"end", -1}});
        const ValueId columns = r.add("Shape", {x}, {{"start", -1}});
        const ValueId stack = r.add("Reshape", {x, r.add("Concat", {r.ints({-1}), rows, columns}, {{"axis", 0}})});
        const ValueId shape = r.add("Concat", {batch, columns, rows}, {{"axis", 0}});
        return r.add("Reshape", {with_axis_moved(r, stack, 3, 1, 2), shape});
    }

    /// With `has_rows_first`, the rows of the matrices are the first axis, before the batch. A vector stays as it is.
    ONNXLITE_COLD static constexpr ValueId operand(Rewriter& r, int index, bool has_rows_first, bool is_transposed) {
        const int rank = r.input(index).rank();
        if (!r.input(index).ranked && has_rows_first) {
            r.fail("transBatchA and transBatchB need an operand whose rank is known");
        } else if (!r.input(index).ranked && is_transposed) {
            return transposed_at_any_rank(r, r.in(index));
        }
        if (rank < 2 || (!has_rows_first && !is_transposed)) {
            return r.in(index);
        }
        return with_axis_moved(r, r.in(index), rank, has_rows_first ? 0 : rank - 2,
                               is_transposed ? rank - 1 : rank - 2);
    }
};

/// The earlier name of FusedMatMul.
struct TransposeMatMul : FusedMatMul {
    static constexpr Schema schema =
        contrib_schema("TransposeMatMul", "A:T B:T", "alpha:float transA:int transB:int", OpFamily::Layer);
};

}  // namespace onnxlite::detail::builtin
