// The fast forms of the maximum and average pools, for float with one or two spatial axes.
#pragma once

#include "onnxlite/backends/cpu/layout/channels_last.hpp"
#include "onnxlite/backends/cpu/pool/pool.hpp"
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
    using Kernels = TypeList<Max, Mean>;

    using Spec = Pooling;

    struct Params {
        Pooling kind = Pooling::Max;
        Slide slide;
    };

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
        if (params.kind == Pooling::Max) {
            context.use_kernel<ChannelsLastPool, Max>();
        } else {
            context.use_kernel<ChannelsLastPool, Mean>();
        }
        return true;
    }

    template <class Kernel>
    static void run(const Params& params, const RunContext& context) {
        const int64_t channels = context.input_layout().shape.back();
        const auto* x = context.input<float>();
        auto* y = context.output<float>();
        const PoolingArgs args{params.kind, {params.slide, channels, x, channels}, y, channels, context.workers()};
        dispatch(context.isa(), [&](auto tag) { pool_windows<std::is_same_v<Kernel, Max>>(tag, args); });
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
