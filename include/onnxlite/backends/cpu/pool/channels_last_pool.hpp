// The fast forms of the maximum and average pools, for float with up to three spatial axes.
#pragma once

#include "onnxlite/backends/cpu/layout/channels_last.hpp"
#include "onnxlite/backends/cpu/pool/line_pool.hpp"
#include "onnxlite/backends/cpu/pool/narrow_pool.hpp"
#include "onnxlite/ops/shared/window.hpp"

namespace onnxlite::detail {

/// Has the window's attributes.
struct ChannelsLastPool {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ChannelsLastPool",
        .inputs = "X:T",
        .outputs = "Y:T",

        .types = {DataType::Float},
    };

    struct Max {};
    struct Mean {};
    struct MaxOfLines {};
    struct MeanOfLines {};
    using Kernels = TypeList<Max, Mean, MaxOfLines, MeanOfLines>;

    using Spec = Pooling;

    struct Params {
        Pooling kind = Pooling::Max;
        Slide slide;
    };

    template <class ForMax, class ForMean>
    static constexpr void use(PlanContext& context) {
        if (context.spec<Spec>() == Pooling::Max) {
            context.use_kernel<ChannelsLastPool, ForMax>();
        } else {
            context.use_kernel<ChannelsLastPool, ForMean>();
        }
    }

    static constexpr WindowReader reader(const NodeContext& context) {
        return {context, channels_last_spatial_dims(context.input()), kernel_dims(context)};
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        TensorInfo& y = context.output();
        y.set_shape(Dims{context.input().dims[0]});
        if (!reader(context).infer(y.dims)) {
            return false;
        }
        y.dims.push_back(context.input().dims.back());
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        params.kind = context.spec<Spec>();
        params.slide = reader(context).window().slide(context.input_shape()[0]);
        const Slide& slide = params.slide;
        const int64_t channels = context.input_shape().back();
        const bool overlaps_widely = slide.z.kernel * slide.y.kernel > 1 && slide.x.kernel > 3 * slide.x.stride;
        if (ONNXLITE_HAS_OS && (channels < 4 || overlaps_widely)) {
            plan_lines(context, params, channels);
            use<MaxOfLines, MeanOfLines>(context);
        } else {
            use<Max, Mean>(context);
        }
        return true;
    }

    static constexpr void plan_lines(PlanContext& context, const Params& params, int64_t channels) {
        context.add_scratch<float>(line_pool_scratch(params.slide.x, channels, context.threads()));
        context.describe_work("lines");
    }

    template <class Kernel>
    static void run(const Params& params, const RunContext& context) {
        run_on<Kernel>(params, context.input_layout().shape.back(), context);
    }

    template <class Kernel>
    static void run_on(const Params& params, int64_t channels, const RunContext& context) {
        const SlidingInput x{params.slide, channels, context.input<float>(), channels};
        const PoolingArgs args{params.kind, x, context.output<float>(), channels, context.workers()};
        dispatch(context.isa(), [&](auto tag) {
            constexpr bool is_max = std::is_same_v<Kernel, Max> || std::is_same_v<Kernel, MaxOfLines>;
            if (suits_narrow_pool(params.slide, channels) && pool_narrow<is_max>(tag, args)) {
                return;
            }
            if constexpr (std::is_same_v<Kernel, Max> || std::is_same_v<Kernel, Mean>) {
                pool_windows<is_max>(tag, args);
            } else {
                pool_lines<is_max>(tag, {args, context.scratch<float>()});
            }
        });
    }
};

/// An operator of its own, since many models have no other pool and need not compile the sliding kernels.
struct ChannelsLastGlobalPool {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ChannelsLastGlobalPool",
        .inputs = "X:T",
        .outputs = "Y:T",

        .types = {DataType::Float},
    };

    using Spec = Pooling;

    struct Params {
        Pooling kind = Pooling::Max;
        int64_t batch = 0;
        int64_t pixels = 0;
        int64_t channels = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input();
        TensorInfo& y = context.output();
        y.set_shape(Dims{x.dims[0]});
        y.dims.resize(x.rank() - 1, 1);
        y.dims.push_back(x.dims.back());
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape x = context.input_shape();
        params = {context.spec<Spec>(), x[0], x.count(1, x.rank() - 1), x.back()};
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const GlobalPoolingArgs args{params.kind,
                                     params.batch,
                                     params.pixels,
                                     params.channels,
                                     context.input<float>(),
                                     params.channels,
                                     context.output<float>(),
                                     context.workers()};
        dispatch(context.isa(), [&](auto tag) { pool(tag, args); });
    }
};

}  // namespace onnxlite::detail
