// The second half of a fast ConvTranspose: adds up what each input pixel contributes to its window.
#pragma once

#include "onnxlite/backends/cpu/conv/channels_last_conv.hpp"
#include "onnxlite/backends/cpu/conv/overlap_add.hpp"

namespace onnxlite::detail {

/// Has ConvTranspose's attributes, `kernel_shape` always. The channels of X are `[group][tap][output channel]`.
/// A depthwise layer has no first half: X is its input, and `factors` are its weights as `[tap][channel]`.
struct OverlapAdd {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "OverlapAdd",
        .inputs = "X:T B:T? residual:T? factors:T?",
        .outputs = "Y:T",
        .attributes = "kernel_shape:ints!",
        .types = {DataType::Float},
    };

    static constexpr int factors_input = 3;

    struct Adding {};
    struct Scaling {};
    using Kernels = TypeList<Adding, Scaling>;
    using Spec = ConvFinish;

    struct Params {
        Slide slide;
        int64_t groups = 1;
        ConvFinish finish;
    };

    static constexpr TransposedWindowReader reader(const NodeContext& context) {
        return {context, channels_last_spatial_dims(context.input()), kernel_dims(context)};
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        TensorInfo& y = context.output();
        y.set_shape(Dims{context.input().dims[0]});
        if (!reader(context).infer(y.dims)) {
            return false;
        }
        const Dim given = context.input().dims.back();
        if (!context.has_input(factors_input)) {
            y.dims.push_back(given / Shape(context.attributes().ints("kernel_shape")).count());
            return true;
        }
        y.dims.push_back(context.input(factors_input).dims.back());
        return !differ(given, y.dims.back()) ||
               context.fail("the input has ", given, " channels, but the weights expect ", y.dims.back());
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        params = {reader(context).window().slide(context.input().dims[0].value()),
                  context.attributes().integer("group", 1), context.spec<Spec>()};
        if (context.has_input(factors_input)) {
            params.groups = 1;
            context.use_kernel<OverlapAdd, Scaling>();
            context.describe_work("depthwise", context.input().count() * params.slide.taps());
        }
        return true;
    }

    template <class Kernel>
    static void run(const Params& params, const RunContext& context) {
        const ProductOutput out = params.finish.output(context, epilogue_kernel_for<Kernel>(context.isa()));
        const OverlapAddArgs args{
            params.slide, params.groups,     out.stride / params.groups,         context.input<float>(),
            out,          context.workers(), context.input<float>(factors_input)};
        dispatch(context.isa(), [&](auto tag) { overlap_add<std::is_same_v<Kernel, Scaling>>(tag, args); });
    }
};

}  // namespace onnxlite::detail
