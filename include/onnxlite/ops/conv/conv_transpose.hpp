// ConvTranspose, for any number of spatial axes, with weights read where they lie.
#pragma once

#include "onnxlite/ops/conv/conv.hpp"

namespace onnxlite::detail::builtin {

struct ConvTranspose {
    static constexpr Schema schema{
        .name = "ConvTranspose",
        .inputs = "X:T W:T B:T?",
        .outputs = "Y:T",
        .attributes =
            "auto_pad:string dilations:ints group:int kernel_shape:ints output_padding:ints output_shape:ints "
            "pads:ints strides:ints",
        .types = {types::floats},
        .unaligned = 0b110,
        .family = OpFamily::Layer,
    };

    using Kernels = TypeList<float, double>;
    using Params = Conv::Params;

    static constexpr TransposedWindowReader reader(const NodeContext& context) {
        return {context, spatial_dims(context.input(0)), spatial_dims(context.input(1))};
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input(0);
        const TensorInfo& w = context.input(1);
        if (x.rank() < 3 || w.rank() != x.rank()) {
            return context.fail("cannot convolve ", x.dims, " with the weights ", w.dims);
        }
        const Dim outputs = w.dims[1] * context.attributes().integer("group", 1);
        if (!check_conv_operands(context, w.dims[0], outputs)) {
            return false;
        }
        context.output().set_shape({x.dims[0], outputs});
        return reader(context).infer(context.output().dims);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        params.window = reader(context).window();
        params.groups = context.attributes().integer("group", 1);
        context.describe_work("plain", context.input(0).count() * context.input(1).count(1));
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        const int64_t planes = context.output_layout().shape.count(0, 2);
        context.workers().for_ranges(planes, context.input_layout().count, [&](int64_t begin, int64_t end, int) {
            for (int64_t plane = begin; plane < end; ++plane) {
                run_plane<T>(params, context, plane);
            }
        });
    }

private:
    template <class T>
    static void run_plane(const Params& params, const RunContext& context, int64_t plane) {
        const Window& window = params.window;
        const Shape& weights = context.input_layout(1).shape;
        const int64_t channel = plane % (weights[1] * params.groups);
        const int64_t inputs = weights[0] / params.groups;
        const int64_t in_size = window.output.count();
        const int64_t filter_size = weights.count(1);
        const T* x = context.input<T>() + plane / weights[1] * inputs * in_size;
        const Unaligned<T> w = context.unaligned_input<T>(1) +
                               (channel / weights[1] * inputs * filter_size + channel % weights[1] * weights.count(2));
        T* y = context.output<T>() + plane * window.input.count();
        std::fill_n(y, window.input.count(), context.has_input(2) ? context.unaligned_input<T>(2)[channel] : 0);
        Shape position = origin_of(window.output);
        for (int64_t pixel = 0; pixel < in_size; ++pixel, advance(position, window.output)) {
            window.for_each_line(position, [&](int64_t target, int64_t tap, int64_t count) {
                for (int64_t i = 0; i < count; ++i) {
                    T sum = 0;
                    for (int64_t input = 0; input < inputs; ++input) {
                        sum += x[input * in_size + pixel] * w[input * filter_size + tap + i];
                    }
                    y[target + i * window.dilations.back()] += sum;
                }
            });
        }
    }
};

}  // namespace onnxlite::detail::builtin
