// The fast form of IntegerMatMul and of IntegerConv, whose images have their channels last, and the packing of its
// weights.
#pragma once

#include <optional>

#include "onnxlite/backends/cpu/integer/kernel_operands.hpp"
#include "onnxlite/backends/cpu/layout/channels_last.hpp"
#include "onnxlite/ops/shared/window.hpp"

namespace onnxlite::detail {

/// `weights` is the shape of the plain ones: a matrix, or a filter for a convolution with these attributes.
ONNXLITE_COLD constexpr IntegerWeightShape integer_weight_shape(const Shape& weights, bool is_transposed,
                                                                const Attributes& attributes) {
    if (weights.rank() == 2) {
        return {.channels = weights[is_transposed ? 1 : 0], .columns = weights[is_transposed ? 0 : 1]};
    }
    const int64_t groups = attributes.integer("group", 1);
    const std::span<const int64_t> dilations = attributes.ints("dilations");
    return IntegerWeightShape::of_convolution(groups, weights[1], weights[0] / groups,
                                              Shape(std::span(weights.begin() + 2, weights.end())),
                                              dilations.empty() ? 1 : dilations.back());
}

struct PackIntegerWeights {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "PackIntegerWeights",
        .inputs = "w:T w_zero_point:T?",
        .outputs = "packed:uint8",

        .types = {types::bytes},
        .unaligned = 0b11,
    };

    struct Spec {
        IntegerWeightShape shape;
        bool has_columns_last = false;

        constexpr bool operator==(const Spec&) const = default;
    };

    struct Params {
        IntegerWeightShape shape;
        int64_t column_stride = 0;
        int64_t channel_stride = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape(Dims{context.spec<Spec>().shape.bytes()});
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const auto [shape, has_columns_last] = context.spec<Spec>();
        params = {shape, has_columns_last ? 1 : shape.channels * shape.taps(),
                  has_columns_last ? shape.columns : shape.taps()};
        context.add_scratch(integer_packing_scratch(shape));
        return true;
    }

    template <class Unused = void>
    static void run(const Params& params, const RunContext& context) {
        const IntegerWeightSource source =
            integer_weight_source(context, 0, 1, params.column_stride, params.channel_stride);
        IntegerPacker<Unused> packer(params.shape, integer_method(context.isa()), context.output(), context.scratch());
        packer.pack(source);
        frame_of(context).services->keep_first(packer.bytes_used());
    }
};

/// A convolution has Conv's attributes.
struct PackedIntegerProduct {
    static constexpr int residual_input = IntegerProduct::InputCount;

    static constexpr Schema schema{
        .domain = own_domain,
        .name = "PackedIntegerProduct",
        .inputs =
            "x:T packed:uint8 x_zero_point:T? unused:T? bias:int32? scale:float? offset:float? y_zero_point:U? "
            "residual:tensor?",
        .outputs = "y:tensor",
        .attributes = "auto_pad:string dilations:ints group:int kernel_shape:ints pads:ints strides:ints",
        .types = {types::bytes, types::bytes},
        .family = OpFamily::Layer,
    };

    struct Spec {
        IntegerProduct::Spec plain;
        IntegerWeightShape shape;
        Dims kernel = {};                           ///< Empty for a matrix product.
        Epilogue epilogue = {};                     ///< For floats.
        std::optional<ByteResidual> addition = {};  ///< For bytes that have a residual.
    };

    struct Params {
        IntegerConvLayout layout;
        Epilogue epilogue;
        ByteCoding coding;
        ByteResidual addition;
        IntegerConvScratch scratch;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input();
        const Spec& spec = context.spec<Spec>();
        const IntegerWeightShape& shape = spec.shape;
        TensorInfo& y = context.output();
        IntegerProduct::infer_type(context);
        if (spec.addition) {
            y.type = type_of_coding(spec.addition->sum);
        }
        if (differ(x.dims.back(), shape.in_channels())) {
            return context.fail("the input has ", x.dims.back(), " channels, but the weights expect ",
                                shape.in_channels());
        }
        y.set_shape(x.dims);
        y.dims.resize(is_convolution(context) ? 1 : x.rank() - 1);
        if (is_convolution(context) && !window_reader(context).infer(y.dims)) {
            return false;
        }
        y.dims.push_back(shape.groups * shape.columns);
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Spec& spec = context.spec<Spec>();
        const Shape x = context.input_shape();
        const int64_t rows = x.count(0, x.rank() - 1);
        const Slide slide =
            is_convolution(context) ? window_reader(context).window().slide(x[0]) : Slide{1, {rows, rows}};
        const IntegerWeightShape& shape = spec.shape;
        const IntegerConvLayout layout(slide, shape, is_signed_integer(context.input().type));
        params = {
            .layout = layout,
            .epilogue = spec.epilogue,
            .coding = IntegerProduct::plan_coding(context, spec.plain),
            .addition = spec.addition.value_or(ByteResidual()),
            .scratch = IntegerConvScratch::plan(context, layout),
        };
        if (spec.addition) {
            context.allow_in_place(residual_input);
        }
        context.describe_work(shape.is_depthwise ? "depthwise int8" : "packed int8",
                              context.output().count() * shape.channels * shape.taps());
        return true;
    }

    template <class Unused = void>
    static void run(const Params& params, const RunContext& context) {
        IntegerConvArgs args = integer_conv_args(context, params.scratch, params.coding);
        args.residual = context.input(residual_input);
        args.epilogue = params.epilogue;
        args.addition = params.addition;
        IntegerConvolution<Unused>(context.isa(), params.layout, args).run(context.workers());
    }

private:
    static constexpr bool is_convolution(const NodeContext& context) { return !context.spec<Spec>().kernel.empty(); }

    static constexpr WindowReader window_reader(const NodeContext& context) {
        return {context, channels_last_spatial_dims(context.input()), context.spec<Spec>().kernel};
    }
};

}  // namespace onnxlite::detail
