// Conv, for any number of spatial axes, with weights read where they lie.
#pragma once

#include "onnxlite/ops/shared/window.hpp"
#include "onnxlite/platform/target.hpp"

namespace onnxlite::detail {

/// What Conv and ConvTranspose ask alike of their operands, given the channels that the weights take and give.
ONNXLITE_COLD constexpr bool check_conv_operands(const NodeContext& context, Dim inputs, Dim outputs) {
    const TensorInfo& x = context.input(0);
    const TensorInfo& w = context.input(1);
    const int64_t groups = context.attributes().integer("group", 1);
    if (groups < 1 || differ(w.dims[0] % groups, 0) || (w.is_concrete() && !(inputs + outputs).is_known())) {
        return context.fail("the weights ", w.dims, " cannot be split into ", groups, " group(s)");
    }
    if (differ(x.dims[1], inputs)) {
        return context.fail("the input has ", x.dims[1], " channels, but the weights ", w.dims, " in ", groups,
                            " group(s) expect ", inputs);
    }
    if (context.has_input(2) && differ(context.input(2).count(), outputs)) {
        return context.fail("the bias ", context.input(2).dims, " does not match ", outputs, " channels");
    }
    return check_kernel_shape(context, w);
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Conv {
    static constexpr Schema schema{
        .name = "Conv",
        .inputs = "X:T W:T B:T?",
        .outputs = "Y:T",
        .attributes = "auto_pad:string dilations:ints group:int kernel_shape:ints pads:ints strides:ints",
        .types = {types::floats},
        .unaligned = 0b110,
        .family = OpFamily::Layer,
    };

    using Kernels = TypeList<float, double>;

    struct Params {
        Window window;
        int64_t groups = 1;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input(0);
        const TensorInfo& w = context.input(1);
        const int64_t groups = context.attributes().integer("group", 1);
        if (x.rank() < 3 || w.rank() != x.rank()) {
            return context.fail("cannot convolve ", x.dims, " with the weights ", w.dims);
        }
        if (!check_conv_operands(context, w.dims[1] * groups, w.dims[0])) {
            return false;
        }
        context.output().set_shape({x.dims[0], w.dims[0]});
        return WindowReader(context, spatial_dims(x), spatial_dims(w)).infer(context.output().dims);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        params.window = WindowReader(context, spatial_dims(context.input(0)), spatial_dims(context.input(1))).window();
        params.groups = context.attributes().integer("group", 1);
        context.describe_work("plain", context.output().count() * context.input(1).count(1));
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        const Shape& weights = context.input_layout(1).shape;
        const int64_t per_group = weights[0] / params.groups;
        const int64_t blocks = divide_up(per_group, together);
        const int64_t tasks = context.input_layout().shape[0] * params.groups * blocks;
        const int64_t cost = std::min<int64_t>(params.window.output.count(), 1 << 14) * weights.count(1);
        context.workers().for_ranges(tasks, cost, [&](int64_t begin, int64_t end, int /*worker*/) {
            for (int64_t task = begin; task < end; ++task) {
                const int64_t first = task % blocks * together;
                run_planes<T>(params.window, context, task / blocks, task / blocks * per_group + first,
                              std::min(together, per_group - first));
            }
        });
    }

private:
    /// Output channels that share each load of an input.
    static constexpr int64_t together = 4;

    /// `group` and `first_plane` count on from one image to the next.
    template <class T>
    static void run_planes(const Window& window, const RunContext& context, int64_t group, int64_t first_plane,
                           int64_t planes) {
        const Shape& weights = context.input_layout(1).shape;
        const int64_t in_size = window.input.count();
        const int64_t out_size = window.output.count();
        const int64_t taps = window.kernel.count();
        const T* x = context.input<T>() + group * weights[1] * in_size;
        T* y = context.output<T>() + first_plane * out_size;
        Unaligned<T> filters[together];
        T biases[together];
        for (int64_t i = 0; i < together; ++i) {
            const int64_t channel = (first_plane + std::min(i, planes - 1)) % weights[0];
            filters[i] = context.unaligned_input<T>(1) + channel * weights[1] * taps;
            biases[i] = context.has_input(2) ? context.unaligned_input<T>(2)[channel] : 0;
        }
        Shape position = origin_of(window.output);
        do {
            T sums[together] = {biases[0], biases[1], biases[2], biases[3]};
            window.for_each_line(position, [&](int64_t source, int64_t tap, int64_t count) {
                const Strided along_line{count, window.dilations.back(), 1};
                const Strided across_channels{weights[1], in_size, taps};
                const bool is_deep = weights[1] > count;
                add_products(x + source, filters, tap, is_deep ? along_line : across_channels,
                             is_deep ? across_channels : along_line, sums);
            });
            for (int64_t i = 0; i < planes; ++i) {
                y[i * out_size] = sums[i];
            }
            ++y;
        } while (advance(position, window.output));
    }

    /// In the processor's own word size, since these drive the inner loop on 32-bit firmware too.
    struct Strided {
        std::ptrdiff_t count;
        std::ptrdiff_t input_step;
        std::ptrdiff_t weight_step;

        Strided(int64_t items, int64_t input, int64_t weight)
            : count(static_cast<std::ptrdiff_t>(items)),
              input_step(static_cast<std::ptrdiff_t>(input)),
              weight_step(static_cast<std::ptrdiff_t>(weight)) {}
    };

    template <class T>
    static void add_products(const T* x, const Unaligned<T>* filters, int64_t tap, Strided outer, Strided inner,
                             T* sums) {
        T local[together] = {sums[0], sums[1], sums[2], sums[3]};
        for (std::ptrdiff_t i = 0; i < outer.count; ++i) {
            std::ptrdiff_t weight = static_cast<std::ptrdiff_t>(tap) + i * outer.weight_step;
            for (std::ptrdiff_t j = 0; j < inner.count; ++j, weight += inner.weight_step) {
                const T value = x[i * outer.input_step + j * inner.input_step];
                ONNXLITE_UNROLL
                for (int k = 0; k < together; ++k) {
                    local[k] += value * filters[k][weight];
                }
            }
        }
        std::copy_n(local, together, sums);
    }
};

}  // namespace onnxlite::detail::builtin
