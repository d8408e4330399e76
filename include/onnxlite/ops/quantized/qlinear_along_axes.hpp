// ONNX Runtime's pools, reduction, softmax and concatenation of quantised tensors, computed in float.
#pragma once

#include "onnxlite/ops/quantized/qlinear_elementwise.hpp"

namespace onnxlite::detail::builtin {

struct QLinearAveragePool {
    static constexpr Schema schema =
        qlinear_unary_schema("QLinearAveragePool", OpFamily::Pooling,
                             "auto_pad:string ceil_mode:int channels_last:int count_include_pad:int kernel_shape:ints! "
                             "pads:ints strides:ints");

    using Companions = OpSet<QuantizedCompanions, AveragePool>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) { return expand_qlinear_unary(r, "AveragePool"); }
};

struct QLinearGlobalAveragePool {
    static constexpr Schema schema =
        qlinear_unary_schema("QLinearGlobalAveragePool", OpFamily::Pooling, "channels_last:int");

    using Companions = OpSet<QuantizedCompanions, GlobalAveragePool>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) { return expand_qlinear_unary(r, "GlobalAveragePool"); }
};

struct QLinearReduceMean {
    static constexpr Schema schema =
        qlinear_unary_schema("QLinearReduceMean", OpFamily::Pooling, "axes:ints keepdims:int");

    using Companions = OpSet<QuantizedCompanions, ReduceMean>;

    static constexpr bool expand(Rewriter& r) {
        const QuantizedExpansion expansion(r);
        const auto axes = r.ints(r.attributes().ints("axes"));
        const auto mean = r.add("ReduceMean", {expansion.dequantized(0), axes}, expansion.attributes_without("axes"));
        return expansion.are_single({1, 2, 3, 4}) && expansion.finish_quantized(mean, 3, r.input().type);
    }
};

struct QLinearSoftmax {
    static constexpr Schema schema =
        qlinear_unary_schema("QLinearSoftmax", OpFamily::Activation, "axis:int opset:int!");

    using Companions = OpSet<QuantizedCompanions, Flatten, ShapeOf, Softmax>;

    static constexpr bool expand(Rewriter& r) {
        const QuantizedExpansion expansion(r);
        const int64_t axis = r.attributes().integer("axis", -1);
        const auto x = expansion.dequantized(0);
        const bool flattens = r.attributes().integer("opset") < 13 && axis != -1;
        auto y =
            r.add("Softmax", {flattens ? r.add("Flatten", {x}, {{"axis", axis}}) : x}, {{"axis", flattens ? 1 : axis}});
        y = flattens ? r.add("Reshape", {y, r.add("Shape", {r.in(0)})}, {{"allowzero", 1}}) : y;
        return expansion.are_single({1, 2, 3, 4}) && expansion.finish_quantized(y, 3, r.input().type);
    }
};

struct QLinearConcat {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "QLinearConcat",
        .inputs = "Y_scale:float Y_zero_point:T inputs:tensor*",
        .outputs = "Y:T",
        .attributes = "axis:int!",
        .types = {types::bytes},
        .family = OpFamily::Movement,
    };

    using Companions = OpSet<QuantizedCompanions, Concat>;

    /// Each part is brought to the output's scale first, which costs nothing where it has that already.
    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const QuantizedExpansion expansion(r);
        Vector<ValueId> parts;
        for (int i = 2; r.has_input(i) && r.has_input(i + 1) && expansion.are_single({0, 1, i + 1, i + 2}); i += 3) {
            parts.push_back(r.add("QuantizeLinear", {expansion.dequantized(i), r.in(0), r.in(1)}));
        }
        if (parts.empty() || static_cast<int>(parts.size()) * 3 + 2 != r.input_count()) {
            return r.invalid("its inputs must be triples of a tensor, one scale and one zero point");
        }
        return expansion.finish(r.add("Concat", parts, r.attributes()));
    }
};

}  // namespace onnxlite::detail::builtin
