// ONNX Runtime's element-wise operators on quantised tensors: each dequantises, computes in float and quantises.
#pragma once

#include "onnxlite/ops/quantized/dequantize_linear.hpp"
#include "onnxlite/ops/quantized/expansion.hpp"
#include "onnxlite/ops/quantized/quantize_linear.hpp"

namespace onnxlite::detail {

constexpr Schema qlinear_unary_schema(std::string_view name, OpFamily family, std::string_view attributes = {}) {
    return {.domain = microsoft_domain,
            .name = name,
            .inputs = "X:T X_scale:float X_zero_point:T? Y_scale:float Y_zero_point:T?",
            .outputs = "Y:T",
            .attributes = attributes,
            .types = {types::bytes},
            .family = family};
}

/// The float operator takes the node's attributes.
constexpr bool expand_qlinear_unary(Rewriter& r, OpName op) {
    const QuantizedExpansion expansion(r);
    if (!expansion.are_single({1, 2, 3, 4})) {
        return false;
    }
    const ValueId x = expansion.reorder_channels(expansion.dequantized(0), true);
    const ValueId y = r.add(op, {x}, expansion.attributes_without("channels_last"));
    return expansion.finish_quantized(expansion.reorder_channels(y, false), 3, r.input().type);
}

constexpr Schema qlinear_binary_schema(std::string_view name) {
    return {
        .domain = microsoft_domain,
        .name = name,
        .inputs = "A:T A_scale:float A_zero_point:T? B:T B_scale:float B_zero_point:T? C_scale:float C_zero_point:T?",
        .outputs = "C:T",
        .types = {types::bytes},
        .family = OpFamily::Arithmetic};
}

constexpr bool expand_qlinear_binary(Rewriter& r, OpName op) {
    const QuantizedExpansion expansion(r);
    return expansion.are_single({1, 2, 4, 5, 6, 7}) &&
           expansion.finish_quantized(r.add(op, {expansion.dequantized(0), expansion.dequantized(3)}), 6,
                                      r.input().type);
}

constexpr Schema in_microsoft_domain(Schema schema) {
    schema.domain = microsoft_domain;
    schema.since = 1;
    schema.attributes = "axis:int";
    return schema;
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

/// The quantiser writes this and the next for types that the model's opset lacks.
struct MicrosoftQuantizeLinear {
    static constexpr Schema schema = in_microsoft_domain(QuantizeLinear::schema);

    using Companions = OpSet<QuantizeLinear>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        return r.replace(r.out(), r.add("QuantizeLinear", r.node().inputs, r.attributes()));
    }
};

struct MicrosoftDequantizeLinear {
    static constexpr Schema schema = in_microsoft_domain(DequantizeLinear::schema);

    using Companions = OpSet<DequantizeLinear>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        return r.replace(r.out(), r.add("DequantizeLinear", r.node().inputs, r.attributes()));
    }
};

struct QLinearAdd {
    static constexpr Schema schema = qlinear_binary_schema("QLinearAdd");

    using Companions = QuantizedCompanions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) { return expand_qlinear_binary(r, "Add"); }
};

struct QLinearMul {
    static constexpr Schema schema = qlinear_binary_schema("QLinearMul");

    using Companions = QuantizedCompanions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) { return expand_qlinear_binary(r, "Mul"); }
};

struct QLinearSigmoid {
    static constexpr Schema schema = qlinear_unary_schema("QLinearSigmoid", OpFamily::Activation);

    using Companions = OpSet<QuantizedCompanions, Sigmoid>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) { return expand_qlinear_unary(r, "Sigmoid"); }
};

struct QLinearLeakyRelu {
    static constexpr Schema schema = qlinear_unary_schema("QLinearLeakyRelu", OpFamily::Activation, "alpha:float");

    using Companions = OpSet<QuantizedCompanions, LeakyRelu>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) { return expand_qlinear_unary(r, "LeakyRelu"); }
};

struct QLinearWhere {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "QLinearWhere",
        .inputs =
            "condition:bool X:T x_scale:float x_zero_point:T Y:T y_scale:float y_zero_point:T z_scale:float "
            "z_zero_point:T",
        .outputs = "Z:T",
        .types = {types::bytes},
        .family = OpFamily::Arithmetic,
    };

    using Companions = OpSet<QuantizedCompanions, Where>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const QuantizedExpansion expansion(r);
        return expansion.are_single({2, 3, 5, 6, 7, 8}) &&
               expansion.finish_quantized(r.add("Where", {r.in(0), expansion.dequantized(1), expansion.dequantized(4)}),
                                          7, r.input(1).type);
    }
};

}  // namespace onnxlite::detail::builtin
