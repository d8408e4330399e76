// The fast form of MaxPool and AveragePool for images in ONNX's own layout: each plane is an image of one channel.
#pragma once

#include "onnxlite/backends/cpu/pool/channels_last_pool.hpp"
#include "onnxlite/ops/pool/max_pool.hpp"

namespace onnxlite::detail {

/// Has the window's attributes.
struct PlanarPool {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "PlanarPool",
        .inputs = "X:T",
        .outputs = "Y:T Indices:int64?",
        .types = {DataType::Float},
    };

    struct MaxWithIndices {};
    using Kernels = TypeList<ChannelsLastPool::MaxOfLines, ChannelsLastPool::MeanOfLines, MaxWithIndices>;
    using Spec = Pooling;
    using Params = ChannelsLastPool::Params;

    static constexpr bool infer(InferContext& context) { return ops::MaxPool::infer(context); }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        params = {context.spec<Spec>(), ops::MaxPool::window_of(context).slide(context.input_shape().count(0, 2))};
        ChannelsLastPool::plan_lines(context, params, 1);
        if (context.has_output(1)) {
            context.use_kernel<PlanarPool, MaxWithIndices>();
        } else if (params.kind != Pooling::Max) {
            context.use_kernel<PlanarPool, ChannelsLastPool::MeanOfLines>();
        }
        return true;
    }

    template <class Kernel>
    static void run(const Params& params, const RunContext& context) {
        if constexpr (std::is_same_v<Kernel, MaxWithIndices>) {
            run<ChannelsLastPool::MaxOfLines>(params, context);
            const Search search{params.slide, context};
            for_each_run({params.slide, 1, context.input<float>(), 1}, longest_run(params.slide.x, 1),
                         context.workers(), &search, locate_maxima<Kernel>);
        } else {
            ChannelsLastPool::run_on<Kernel>(params, 1, context);
        }
    }

private:
    struct Search {
        const Slide& slide;
        const RunContext& context;
    };

    /// Takes the taps from the last to the first, so that the first maximum or NaN is the one that stays.
    template <class Unused>
    static void locate_maxima(const void* erased, const WindowRun& run) {
        const auto& [slide, context] = *static_cast<const Search*>(erased);
        const SlideAxis axis = slide.x;
        const int64_t width = run.width;
        const float* x = context.input<float>();
        const float* maxima = context.output<float>() + run.first_pixel;
        int64_t* indices = context.output<int64_t>(1) + run.first_pixel;
        std::fill_n(indices, width, -1);
        const TapRange taps{axis.taps_inside(run.x + width - 1).first, axis.taps_inside(run.x).last};
        for (int64_t row = run.tap_planes.count() * run.tap_rows.count(); row-- > 0;) {
            const int64_t line =
                run.offset + row / run.tap_rows.count() * run.plane_step + row % run.tap_rows.count() * run.row_step;
            for (int64_t tap = taps.last; tap-- > taps.first;) {
                for (int64_t i = 0, at = axis.source(run.x, tap); i < width; ++i, at += axis.stride) {
                    if (axis.contains(at)) {
                        // Which tap wins is too random for a branch.
                        const float value = x[line + at];
                        const int64_t wins = -(int64_t{value >= maxima[i]} | int64_t{std::isnan(value)});
                        indices[i] = (indices[i] & ~wins) | ((line + at) & wins);
                    }
                }
            }
        }
    }
};

}  // namespace onnxlite::detail
