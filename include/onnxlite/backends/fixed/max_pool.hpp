// onnxlite.FixedMaxPool: the maximum over a small window of a channels-last image or signal.
#pragma once

#include "onnxlite/backends/cpu/elementwise/combine.hpp"
#include "onnxlite/backends/cpu/layout/to_channels_last.hpp"
#include "onnxlite/backends/fixed/sizes.hpp"

namespace onnxlite::detail {

/// Pools that agree in this share their kernel.
struct PoolForm {
    int64_t channels = 0;
    int64_t height = 1;
    int64_t width = 1;
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/fixed/max_pool.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"

namespace onnxlite::detail {

/// Has the window's attributes.
struct FixedMaxPool {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "FixedMaxPool",
        .inputs = "X:float",
        .outputs = "Y:float",
    };

    static constexpr bool has_fixed_run = true;

    struct Params {
        int64_t channels = 0;
        SlideAxis down;
        SlideAxis across;
    };

    static constexpr bool infer(InferContext& context) { return ChannelsLastPool::infer(context); }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Window window = ChannelsLastPool::reader(context).window();
        const int64_t batch = context.input_shape()[0];
        params = {context.input_shape().back(), window.input.rank() == 2 ? window.axis(0) : SlideAxis{batch, batch},
                  window.axis(window.input.rank() - 1)};
        return true;
    }

    template <Params P, class Tag>
    ONNXLITE_ALWAYS_INLINE static void run_fixed(Tag tag, const FixedOperands& operands) {
        constexpr PoolForm form{P.channels, P.down.kernel, P.across.kernel};
        pool_fixed<(form)>(tag_for_width<P.channels>(tag), P.down, P.across, operands.input<float>(),
                           operands.output<float>());
    }
};

/// Only after a layer that is channels-last already. Every window must touch the input.
ONNXLITE_COLD constexpr bool make_fixed_max_pool(Rewriter& rewriter) {
    constexpr int64_t most_taps = 9;
    const TensorInfo& x = rewriter.input();
    const ValueId image = rewriter.node().is("MaxPool") ? channels_last_twin(rewriter, rewriter.in()) : none;
    if (image == none || x.type != DataType::Float || !x.is_concrete() || x.count() == 0 || rewriter.has_output(1) ||
        !(x.rank() == 3 || (x.rank() == 4 && x.dims[0] == 1)) || !is_small_graph(rewriter)) {
        return false;
    }
    const Window window = WindowReader(rewriter, spatial_dims(x), kernel_dims(rewriter)).window();
    for (int axis = 0; axis < window.kernel.rank(); ++axis) {
        const int64_t padding = std::max(window.pads_begin[axis], window.pads_end[axis]);
        if (window.dilations[axis] != 1 || padding >= window.kernel[axis] || window.kernel[axis] > most_taps) {
            return false;
        }
    }
    return window.kernel.count() <= most_taps &&
           replace_by_channels_last(rewriter,
                                    rewriter.add("onnxlite.FixedMaxPool", {image}, window_attributes(rewriter.node())));
}

}  // namespace onnxlite::detail
