// The fast form of the maximum and average pools, for float with one or two spatial axes.
#pragma once

#include "onnxlite/kernels/pool.hpp"
#include "onnxlite/ops/shared/channels_last.hpp"
#include "onnxlite/ops/shared/window.hpp"

namespace onnxlite::detail {

/// Has the window's attributes, or none if it is global, and `kind`, a Pooling.
struct ChannelsLastPool {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ChannelsLastPool",
        .inputs = "X:T",
        .outputs = "Y:T",
        .attributes = "kind:int!",
        .types = {DataType::Float},
    };

    struct SlidingMax {};
    struct SlidingMean {};
    struct Global {};
    using Kernels = TypeList<SlidingMax, SlidingMean, Global>;

    struct Params {
        Pooling kind = Pooling::Max;
        Slide slide;
    };

    static constexpr WindowReader reader(const NodeContext& context) {
        return {context, channels_last_spatial_dims(context.input()), kernel_dims(context)};
    }

    static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input();
        TensorInfo& y = context.output();
        y.set_shape(Dims{x.dims[0]});
        if (!context.attributes().has("kernel_shape")) {
            y.dims.resize(x.rank() - 1, 1);
        } else if (!reader(context).infer(y.dims)) {
            return false;
        }
        y.dims.push_back(x.dims.back());
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape x = context.input_shape();
        params.kind = static_cast<Pooling>(context.attributes().integer("kind"));
        if (context.attributes().has("kernel_shape")) {
            params.slide = reader(context).window().slide(x[0]);
            if (params.kind == Pooling::Max) {
                context.use_kernel<ChannelsLastPool, SlidingMax>();
            } else {
                context.use_kernel<ChannelsLastPool, SlidingMean>();
            }
        } else {
            params.slide = {x[0], {}, {.in = x.count(1, x.rank() - 1)}};
            context.use_kernel<ChannelsLastPool, Global>();
        }
        return true;
    }

    template <class Kernel>
    static void run(const Params& params, const RunContext& context) {
        const int64_t channels = context.input_layout().shape.back();
        const auto* x = context.input<float>();
        auto* y = context.output<float>();
        dispatch(context.isa(), [&](auto tag) {
            if constexpr (!std::is_same_v<Kernel, Global>) {
                constexpr bool is_max = std::is_same_v<Kernel, SlidingMax>;
                pool_windows<is_max>(
                    tag,
                    PoolingArgs{params.kind, {params.slide, channels, x, channels}, y, channels, context.workers()});
            } else {
                pool(tag, GlobalPoolingArgs{params.kind, params.slide.batch, params.slide.x.in, channels, x, channels,
                                            y, context.workers()});
            }
        });
    }
};

}  // namespace onnxlite::detail
