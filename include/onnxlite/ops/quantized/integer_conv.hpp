// The plain integer convolution, for any number of spatial axes, with weights read where they lie.
#pragma once

#include "onnxlite/ops/quantized/integer_product.hpp"
#include "onnxlite/ops/shared/window.hpp"

namespace onnxlite::detail {

struct IntegerConv : IntegerProduct {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "IntegerConv",
        .inputs = inputs,
        .outputs = "y:tensor",
        .attributes = "auto_pad:string dilations:ints group:int kernel_shape:ints pads:ints strides:ints",
        .types = {types::bytes, types::bytes, types::bytes},
        .unaligned = 0b11111110,
        .family = OpFamily::Layer,
    };

    struct Params {
        Window window;
        int64_t groups = 1;
        ByteCoding coding;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input(X);
        const TensorInfo& w = context.input(W);
        const int64_t groups = context.attributes().integer("group", 1);
        infer_type(context);
        if (!x.ranked || !w.ranked) {
            return true;
        }
        if (x.rank() < 3 || w.rank() != x.rank()) {
            return context.fail("cannot convolve ", x.dims, " with the weights ", w.dims);
        }
        if (groups < 1 || groups > (1 << 30) || differ(x.dims[1], w.dims[1] * groups) ||
            differ(w.dims[0] % groups, 0)) {
            return context.fail("the input has ", x.dims[1], " channels, but the weights ", w.dims, " in ", groups,
                                " group(s) expect ", w.dims[1] * groups);
        }
        context.output().set_shape({x.dims[0], w.dims[0]});
        return check_kernel_shape(context, w) && check_count(context, XZero, 1) &&
               check_count(context, WZero, w.dims[0]) && check_finish(context, w.dims[0]) &&
               WindowReader(context, spatial_dims(x), spatial_dims(w)).infer(context.output().dims);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        params.window = WindowReader(context, spatial_dims(context.input(X)), spatial_dims(context.input(W))).window();
        params.groups = context.attributes().integer("group", 1);
        params.coding = plan_coding(context, context.spec<Spec>());
        pick_kernel<IntegerConv>(context);
        context.describe_work("plain int8", context.output().count() * context.input(W).count(1));
        return true;
    }

    template <class Kernel>
    static void run(const Params& params, const RunContext& context) {
        const Shape& weights = context.input_layout(W).shape;
        const int64_t per_group = weights[0] / params.groups;
        const int64_t blocks = divide_up(per_group, ChannelSums::capacity);
        const int64_t images = context.input_layout(X).shape[0];
        context.workers().for_each(images * params.groups * blocks, [&](int64_t task, int) {
            const int64_t first = task % blocks * ChannelSums::capacity;
            convolve<Kernel>(params, context, task / blocks, task / blocks * per_group + first, per_group - first);
        });
    }

private:
    /// `group` and `plane` count through all images.
    template <class Kernel>
    static void convolve(const Params& params, const RunContext& context, int64_t group, int64_t plane, int64_t count) {
        const Window& window = params.window;
        const Shape& weights = context.input_layout(W).shape;
        const int64_t channel = plane % weights[0];
        const int64_t pixels = window.output.count();
        const uint8_t* x = context.input<uint8_t>(X) + group * weights[1] * window.input.count();
        const uint8_t* w = context.input<uint8_t>(W) + channel * weights.count(1);
        const ByteCoding input = byte_coding(context.input_layout(X).type, 1, context.input<uint8_t>(XZero));
        ChannelSums sums(context, count, weights.count(1), channel);
        Shape position = origin_of(window.output);
        for (int64_t pixel = 0; pixel < pixels; ++pixel, advance(position, window.output)) {
            sum_window(window, position, input, x, w, weights[1], sums);
            for (int i = 0; i < sums.count(); ++i) {
                finish<Kernel>(context, params.coding, sums[i], channel + i, (plane + i) * pixels + pixel);
            }
        }
    }

    static void sum_window(const Window& window, const Shape& position, const ByteCoding& input, const uint8_t* x,
                           const uint8_t* w, int64_t channels, ChannelSums& sums) {
        const int64_t pixels = window.input.count();
        const int64_t taps = window.kernel.count();
        Shape tap = origin_of(window.kernel);
        sums.clear();
        for (int64_t index = 0; index < taps; ++index, advance(tap, window.kernel)) {
            const int64_t source = window.source(position, tap);
            for (int64_t channel = 0; source >= 0 && channel < channels; ++channel) {
                sums.add(input.centred(x[channel * pixels + source]), w + channel * taps + index);
            }
        }
    }
};

}  // namespace onnxlite::detail
