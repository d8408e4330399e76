// GroupNormalization, and InstanceNormalization, in which each channel is a group.
#pragma once

#include "onnxlite/ops/norm/moments.hpp"

namespace onnxlite::detail {

struct ChannelGroupNormalization {
    using Loops = NormalizationLoops;
    using Kernels = TypeList<float, double>;

    /// A sample has `groups` groups of `parts` parts. A part is `size` elements that share a scale and a bias.
    struct Params {
        int64_t batch = 1;
        int64_t groups = 1;
        int64_t parts = 1;
        int64_t size = 1;
        float epsilon = 0;
    };

    /// Opset 18 has a scale for each group, and opset 21 one for each channel.
    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input();
        if (x.rank() < 2) {
            return context.fail("its input of shape ", x.dims, " has no channels");
        }
        Dim scales = x.dims[1];
        if (context.attributes().has("num_groups")) {
            const int64_t groups = context.attributes().integer("num_groups");
            if (groups < 1 || differ(x.dims[1] % groups, 0)) {
                return context.fail("cannot divide ", x.dims[1], " channels into ", groups, " groups");
            }
            scales = context.version() < 21 ? Dim(groups) : scales;
        }
        if (differ(context.input(1).count(), scales) || differ(context.input(2).count(), scales)) {
            return context.fail("its scale and bias need ", scales, " elements, but have the shapes ",
                                context.input(1).dims, " and ", context.input(2).dims);
        }
        context.output().set_shape_like(x);
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        const int64_t scales = context.input_shape(1).count();
        params.batch = shape[0];
        params.groups = context.attributes().integer("num_groups", shape[1]);
        params.parts = scales / params.groups;
        params.size = shape.count(1) / scales;
        params.epsilon = context.attributes().real("epsilon", 1e-5F);
        context.allow_in_place();
        return true;
    }

    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        const int64_t cost = params.parts * params.size * normalization_cost;
        context.workers().for_ranges(params.batch * params.groups, cost, [&](int64_t first, int64_t last, int) {
            for (int64_t group = first; group < last; ++group) {
                run_group<T, Loop>(params, context, group);
            }
        });
    }

private:
    template <class T, class Loop>
    static void run_group(const Params& params, const RunContext& context, int64_t group) {
        const T* x = context.input<T>() + group * params.parts * params.size;
        T* y = context.output<T>() + group * params.parts * params.size;
        const RowMoments<T> moments = Loop::moments(context.isa(), x, params.parts * params.size);
        const T inverse = inverse_deviation(moments.variance, params.epsilon);
        for (int64_t part = 0; part < params.parts; ++part) {
            const int64_t index = group % params.groups * params.parts + part;
            const T factor = context.input<T>(1)[index] * inverse;
            const T shift = context.input<T>(2)[index] - moments.offset * factor;
            const int64_t at = part * params.size;
            Loop::template scale<T>(context.isa(), {x + at, y + at, params.size, moments.centre, factor, shift});
        }
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct GroupNormalization : ChannelGroupNormalization {
    static constexpr Schema schema{
        .name = "GroupNormalization",
        .since = 18,
        .inputs = "X:T scale:T bias:T",
        .outputs = "Y:T",
        .attributes = "epsilon:float num_groups:int! stash_type:int@21-",
        .types = {types::floats},
        .family = OpFamily::Normalization,
    };
};

struct InstanceNormalization : ChannelGroupNormalization {
    static constexpr Schema schema{
        .name = "InstanceNormalization",
        .inputs = "input:T scale:T B:T",
        .outputs = "output:T",
        .attributes = "epsilon:float",
        .types = {types::floats},
        .family = OpFamily::Normalization,
    };
};

}  // namespace onnxlite::detail::builtin
