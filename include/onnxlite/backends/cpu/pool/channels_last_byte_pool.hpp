// A channels-last pool of bytes. One without a window is global.
#pragma once

#include "onnxlite/backends/cpu/pool/byte_pool.hpp"
#include "onnxlite/backends/cpu/pool/channels_last_pool.hpp"
#include "onnxlite/ops/quantized/granularity.hpp"

namespace onnxlite::detail {

struct BytePool {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "BytePool",
        .inputs = "x:T",
        .outputs = "y:U",
        .attributes = "auto_pad:string ceil_mode:int dilations:ints kernel_shape:ints pads:ints strides:ints",
        .types = {types::bytes, types::bytes},
    };

    struct Spec {
        Pooling kind = Pooling::Max;
        ByteCoding from;
        ByteCoding to;
    };

    using Params = BytePoolArgs;

    static constexpr bool infer(InferContext& context) {
        context.output().type = type_of_coding(context.spec<Spec>().to);
        return context.attributes().has("kernel_shape") ? ChannelsLastPool::infer(context)
                                                        : ChannelsLastGlobalPool::infer(context);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Spec& spec = context.spec<Spec>();
        const Shape x = context.input_shape();
        const int64_t pixels = x.count(1, x.rank() - 1);
        params = {{x[0], {}, {.in = pixels, .kernel = pixels}}, x.back(), spec.kind, spec.from, spec.to};
        if (context.attributes().has("kernel_shape")) {
            params.slide = WindowReader(context, channels_last_spatial_dims(context.input()), kernel_dims(context))
                               .window()
                               .slide(x[0]);
        }
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const int64_t lines = params.slide.out_lines();
        const int64_t cost = 8 * context.input_layout().count / lines;
        context.workers().for_ranges(lines, cost, [&](int64_t line, int64_t end, int /*worker*/) {
            dispatch(context.isa(), [&](auto tag) {
                pool_bytes(tag, params, context.input<uint8_t>(), context.output<uint8_t>(), line, end);
            });
        });
    }
};

}  // namespace onnxlite::detail
