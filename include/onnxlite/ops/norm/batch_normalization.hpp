// BatchNormalization. Before opset 14, a node trains if it has more outputs than Y, whatever `is_test` says.
#pragma once

#include "onnxlite/ops/norm/moments.hpp"
#include "onnxlite/ops/shared/common_float.hpp"

namespace onnxlite::detail::builtin {

struct BatchNormalization {
    static constexpr Schema schema{
        .name = "BatchNormalization",
        .inputs = "X:T scale:U B:U input_mean:V input_var:V",
        .outputs = "Y:T running_mean:V? running_var:V? saved_mean:V? saved_var:V?",
        .attributes = "epsilon:float is_test:int@-6 momentum:float spatial:int@-8 training_mode:int@14-",
        .types = {types::floats, types::floats, types::floats},
        .unaligned = 0b11110,
        .family = OpFamily::Normalization,
    };

    using Loops = NormalizationLoops;
    using Kernels = TypeList<float, double>;

    struct Params {
        int64_t batch = 1;
        int64_t channels = 1;
        int64_t inner = 1;
        float epsilon = 0;
        float momentum = 0;
        bool trains = false;
    };

    static constexpr bool has_statistics(const NodeContext& context) {
        return context.has_output(1) || context.has_output(2) || context.has_output(3) || context.has_output(4);
    }

    /// With `spatial` at 0, every position of a sample has its own statistics. Exporters also wrote that beside
    /// statistics for each channel.
    static constexpr int end_of_channels(const NodeContext& context) {
        const bool is_spatial =
            context.attributes().flag("spatial", true) ||
            (context.input(1).rank() == 1 && context.input(1).count() == context.input().count(1, 2));
        return is_spatial ? 2 : max_rank;
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input();
        if (x.rank() == 0) {
            return context.fail("X must have at least one dimension");
        }
        if (context.version() >= 14 && has_statistics(context) && !context.attributes().flag("training_mode")) {
            return context.invalid("it has outputs for statistics, but training_mode is 0");
        }
        const Dim channels = x.count(1, end_of_channels(context));
        for (int index = 1; index <= 4; ++index) {
            if (differ(context.input(index).count(), channels)) {
                return context.fail("its scale, bias, mean and variance need ", channels, " channels for X of shape ",
                                    x.dims, ", but one has the shape ", context.input(index).dims);
            }
            context.output(index).set_shape_like(context.input(3));
        }
        context.output().set_shape_like(x);
        return true;
    }

    static constexpr bool expand(Rewriter& rewriter) { return compute_in_common_float(rewriter); }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        params.batch = shape[0];
        params.channels = shape.count(1, end_of_channels(context));
        params.inner = shape.count(end_of_channels(context));
        params.epsilon = context.attributes().real("epsilon", 1e-5F);
        params.momentum = context.attributes().real("momentum", 0.9F);
        params.trains = has_statistics(context) || context.attributes().flag("training_mode");
        context.allow_in_place();
        return true;
    }

    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        const int64_t cost = params.batch * params.inner * normalization_cost;
        context.workers().for_ranges(params.channels, cost, [&](int64_t first, int64_t last, int /*worker*/) {
            for (int64_t channel = first; channel < last; ++channel) {
                run_channel<T, Loop>(params, context, channel);
            }
        });
    }

private:
    template <class T, class Loop>
    static void run_channel(const Params& params, const RunContext& context, int64_t channel) {
        RowMoments<T> moments{context.unaligned_input<T>(3)[channel], 0, context.unaligned_input<T>(4)[channel]};
        if (params.trains) {
            moments = train<T, Loop>(params, context, channel, moments);
        }
        const T factor = context.unaligned_input<T>(1)[channel] * inverse_deviation(moments.variance, params.epsilon);
        const T shift = context.unaligned_input<T>(2)[channel];
        const T* x = context.input<T>();
        T* y = context.output<T>();
        for (int64_t sample = 0; y != nullptr && sample < params.batch; ++sample) {
            const int64_t at = (sample * params.channels + channel) * params.inner;
            if (params.inner == 1) {
                y[at] = (x[at] - moments.centre) * factor + shift;
            } else {
                Loop::template scale<T>(context.isa(), {x + at, y + at, params.inner, moments.centre, factor, shift});
            }
        }
    }

    /// Returns the statistics of the batch, and writes the outputs that hold statistics.
    template <class T, class Loop>
    static RowMoments<T> train(const Params& params, const RunContext& context, int64_t channel, RowMoments<T> old) {
        RowMoments<T> all;
        for (int64_t sample = 0; sample < params.batch; ++sample) {
            const T* x = context.input<T>() + (sample * params.channels + channel) * params.inner;
            const RowMoments<T> one = Loop::moments(context.isa(), x, params.inner);
            const T distance = one.centre + one.offset - all.centre;
            const T share = 1 / static_cast<T>(sample + 1);
            all.centre += distance * share;
            all.variance += (one.variance - all.variance + distance * distance * (1 - share)) * share;
        }
        const auto kept = static_cast<T>(params.momentum);
        const T results[] = {old.centre * kept + all.centre * (1 - kept),
                             old.variance * kept + all.variance * (1 - kept), all.centre, all.variance};
        for (int index = 1; index <= 4; ++index) {
            if (context.has_output(index)) {
                context.output<T>(index)[channel] = results[index - 1];
            }
        }
        return all;
    }
};

}  // namespace onnxlite::detail::builtin
