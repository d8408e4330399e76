// Conv, for any number of spatial axes, with weights read where they lie.
#pragma once

#include "onnxlite/ops/shared/window.hpp"

namespace onnxlite::ops {

struct Conv {
    static constexpr Schema schema{
        .name = "Conv",
        .inputs = "X:T W:T B:T?",
        .outputs = "Y:T",
        .attributes = "auto_pad:string dilations:ints group:int kernel_shape:ints pads:ints strides:ints",
        .types = {types::floats},
        .unaligned = 0b110,
    };

    using Kernels = TypeList<float, double>;

    struct Params {
        Window window;
        int64_t groups = 1;
    };

    static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input(0);
        const TensorInfo& w = context.input(1);
        const int64_t groups = context.attributes().integer("group", 1);
        if (x.rank() < 3 || w.rank() != x.rank()) {
            return context.fail("cannot convolve ", x.dims, " with the weights ", w.dims);
        }
        if (groups < 1 || differ(x.dims[1], w.dims[1] * groups) || differ(w.dims[0] % groups, 0)) {
            return context.fail("the input has ", x.dims[1], " channels, but the weights ", w.dims, " in ", groups,
                                " group(s) expect ", w.dims[1] * groups);
        }
        if (context.has_input(2) && differ(context.input(2).count(), w.dims[0])) {
            return context.fail("the bias ", context.input(2).dims, " does not match ", w.dims[0], " channels");
        }
        context.output().set_shape({x.dims[0], w.dims[0]});
        return WindowReader(context, spatial_dims(x), spatial_dims(w)).infer(context.output().dims);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.window = WindowReader(context, spatial_dims(context.input(0)), spatial_dims(context.input(1))).window();
        params.groups = context.attributes().integer("group", 1);
        context.describe_work("plain", context.output().count() * context.input(1).count(1));
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        const Window& window = params.window;
        const Shape& weights = context.input_layout(1).shape;
        T* y = context.output<T>();
        for (int64_t plane = 0; plane < context.output_layout().shape.count(0, 2); ++plane) {
            const int64_t group = plane / (weights[0] / params.groups);
            const T* x = context.input<T>(0) + group * weights[1] * window.input.count();
            const Unaligned<T> w = context.unaligned_input<T>(1) + plane % weights[0] * weights.count(1);
            const T bias = context.has_input(2) ? context.unaligned_input<T>(2)[plane % weights[0]] : 0;
            Shape position = origin_of(window.output);
            do {
                *y++ = bias + sum_window(window, position, x, w, weights[1]);
            } while (advance(position, window.output));
        }
    }

private:
    template <class T>
    static T sum_window(const Window& window, const Shape& position, const T* x, Unaligned<T> w, int64_t channels) {
        T sum = 0;
        Shape tap = origin_of(window.kernel);
        do {
            const int64_t source = window.source(position, tap);
            for (int64_t channel = 0; source >= 0 && channel < channels; ++channel) {
                sum += x[channel * window.input.count() + source] * w[channel * window.kernel.count()];
            }
            w = w + 1;
        } while (advance(tap, window.kernel));
        return sum;
    }
};

}  // namespace onnxlite::ops
