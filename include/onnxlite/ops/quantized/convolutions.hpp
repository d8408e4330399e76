// ConvInteger and QLinearConv, which are both forms of IntegerConv.
#pragma once

#include "onnxlite/ops/quantized/expansion.hpp"

namespace onnxlite::detail::builtin {

struct ConvInteger {
    static constexpr Schema schema{
        .name = "ConvInteger",
        .since = 10,
        .inputs = "x:T w:U x_zero_point:T? w_zero_point:U?",
        .outputs = "y:int32",
        .attributes = "auto_pad:string dilations:ints group:int kernel_shape:ints pads:ints strides:ints",
        .types = {types::bytes, types::bytes},
        .family = OpFamily::Layer,
    };

    using Companions = QuantizedCompanions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        return rewriter.replace(rewriter.out(),
                                rewriter.add("onnxlite.IntegerConv", rewriter.node().inputs, rewriter.attributes()));
    }
};

struct QLinearConv {
    static constexpr Schema schema{
        .name = "QLinearConv",
        .since = 10,
        .inputs =
            "x:T x_scale:float x_zero_point:T w:U w_scale:float w_zero_point:U y_scale:float y_zero_point:V B:int32?",
        .outputs = "y:V",
        .attributes = ConvInteger::schema.attributes,
        .types = {types::bytes, types::bytes, types::bytes},
        .family = OpFamily::Layer,
    };

    using Companions = QuantizedCompanions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& r) {
        const QuantizedExpansion expansion(r);
        if (!expansion.are_single({1, 2, 6, 7})) {
            return false;
        }
        const auto x = expansion.reorder_channels(r.in(0), true);
        const auto scale = r.add("Div", {r.add("Mul", {r.in(1), r.in(4)}), r.in(6)});
        const auto y = r.add("onnxlite.IntegerConv", {x, r.in(3), r.in(2), r.in(5), r.in(8), scale, none, r.in(7)},
                             expansion.attributes_without("channels_last"));
        return expansion.finish(expansion.reorder_channels(y, false));
    }
};

/// ONNX Runtime's form, which may have its channels last.
struct MicrosoftQLinearConv : QLinearConv {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "QLinearConv",
        .inputs = QLinearConv::schema.inputs,
        .outputs = "y:V",
        .attributes =
            "auto_pad:string channels_last:int dilations:ints group:int kernel_shape:ints pads:ints strides:ints",
        .types = {types::bytes, types::bytes, types::bytes},
        .family = OpFamily::Layer,
    };
};

}  // namespace onnxlite::detail::builtin
