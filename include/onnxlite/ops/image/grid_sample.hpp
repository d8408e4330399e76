// GridSample, for any number of spatial axes.
//
// Padding applies to each tap, as in PyTorch and ONNX Runtime. Integers are interpolated in double and rounded.
#pragma once

#include "onnxlite/ops/image/sample_taps.hpp"

namespace onnxlite::detail::builtin {

struct GridSample {
    static constexpr Schema schema{
        .name = "GridSample",
        .since = 16,
        .inputs = "X:T grid:U",
        .outputs = "Y:T",
        .attributes = "align_corners:int mode:string padding_mode:string",
        .types = {types::tensors, types::floats},
        .family = OpFamily::Pooling,
    };

    struct InFloat {};
    struct InDouble {};
    using Kernels = TypeList<InFloat, InDouble>;

    struct Params {
        SampleModes modes;
        int64_t most_taps = 0;
        int64_t block = 0;  ///< The points whose taps are kept while all channels are sampled.
        int64_t taps = 0;   ///< Offsets in scratch.
        int64_t counts = 0;
    };

    /// Opset 20 renamed the modes. Files mix the names up, so every version takes both.
    ONNXLITE_COLD static constexpr bool read_modes(const NodeContext& context, SampleModes& modes) {
        int mode = static_cast<int>(Interpolation::Linear);
        const bool ok = read_choice(context, "mode", {"nearest", "linear", "cubic", "bilinear", "bicubic"}, mode);
        modes.interpolation = static_cast<Interpolation>(mode > 2 ? mode - 2 : mode);
        modes.aligns_corners = context.attributes().flag("align_corners");
        return ok && read_choice(context, "padding_mode", {"zeros", "border", "reflection"}, modes.padding);
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input(0);
        const TensorInfo& grid = context.input(1);
        if (x.rank() < 3 || grid.rank() != x.rank() || differ(x.dims[0], grid.dims[0]) ||
            differ(grid.dims.back(), x.rank() - 2)) {
            return context.fail("the grid ", grid.dims, " does not fit the input ", x.dims);
        }
        context.output().set_shape({x.dims[0], x.dims[1]});
        for (int axis = 1; axis + 1 < grid.rank(); ++axis) {
            context.output().dims.push_back(grid.dims[axis]);
        }
        SampleModes modes;
        return read_modes(context, modes) &&
               (modes.interpolation == Interpolation::Nearest || types::numbers.contains(x.type) ||
                context.invalid("cannot interpolate elements of type ", x.type));
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        constexpr int64_t taps_in_cache = ONNXLITE_HAS_OS ? 1024 : 16;
        read_modes(context, params.modes);
        params.most_taps = params.modes.most_taps(context.input().rank() - 2);
        params.block = std::max<int64_t>(taps_in_cache / params.most_taps, 1);
        params.taps = context.add_scratch<SampleTap<double>>(context.threads() * params.block * params.most_taps);
        params.counts = context.add_scratch<int64_t>(context.threads() * params.block);
        if (context.input().type == DataType::Float) {
            context.use_kernel<GridSample, InFloat>();
        } else {
            context.use_kernel<GridSample, InDouble>();
        }
        context.describe_work("taps", context.output().count() * params.most_taps);
        return true;
    }

    template <class Kernel>
    static void run(const Params& params, const RunContext& context) {
        using T = std::conditional_t<std::is_same_v<Kernel, InFloat>, float, double>;
        const Shape& y = context.output_layout().shape;
        const int64_t points = y.count(2);
        const int64_t blocks = divide_up(points, params.block);
        const int64_t cost = params.block * params.most_taps * std::min<int64_t>(y[1], 1 << 20);
        context.workers().for_ranges(y[0] * blocks, cost, [&](int64_t begin, int64_t end, int worker) {
            for (int64_t i = begin; i < end; ++i) {
                const int64_t first = i % blocks * params.block;
                run_block<T>(params, context, i / blocks, first, std::min(params.block, points - first), worker);
            }
        });
    }

private:
    /// The grid lists the coordinates of a point from the innermost axis.
    template <class T>
    static int64_t find_taps(const SampleModes& modes, const RunContext& context, int64_t point, SampleTap<T>* taps) {
        const Shape& x = context.input_layout().shape;
        const DataType type = context.input_layout(1).type;
        SampleTaps<T> builder(modes, taps);
        for (int axis = 2; axis < x.rank(); ++axis) {
            const int64_t index = (point + 1) * (x.rank() - 2) + 1 - axis;
            const T given = type == DataType::Float ? static_cast<T>(context.input<float>(1)[index])
                                                    : static_cast<T>(load_any_number(type, context.input(1), index));
            const auto size = static_cast<T>(x[axis]);
            builder.add_axis(modes.aligns_corners ? (given + 1) / 2 * (size - 1) : ((given + 1) * size - 1) / 2,
                             x[axis]);
        }
        return builder.count();
    }

    template <class T>
    static void run_block(const Params& params, const RunContext& context, int64_t image, int64_t first, int64_t count,
                          int worker) {
        const Shape& x = context.input_layout().shape;
        const int64_t pixels = x.count(2);
        const int64_t points = context.output_layout().shape.count(2);
        auto* taps = context.scratch<SampleTap<T>>(params.taps) + worker * params.block * params.most_taps;
        int64_t* counts = context.scratch<int64_t>(params.counts) + worker * params.block;
        for (int64_t i = 0; i < count; ++i) {
            counts[i] = find_taps(params.modes, context, image * points + first + i, taps + i * params.most_taps);
        }
        if constexpr (std::is_same_v<T, float>) {
            sample_planes<T>({taps, counts, params.most_taps, count}, context.input<T>() + image * x[1] * pixels, x[1],
                             pixels, context.output<T>() + image * x[1] * points + first, points);
        } else {
            for (int64_t plane = image * x[1]; plane < (image + 1) * x[1]; ++plane) {
                for (int64_t i = 0; i < count; ++i) {
                    const SampleTap<T>* own = taps + i * params.most_taps;
                    sample_any_type(params.modes, context, plane * pixels, {own, own + counts[i]},
                                    plane * points + first + i);
                }
            }
        }
    }

    static void sample_any_type(const SampleModes& modes, const RunContext& context, int64_t plane,
                                std::span<const SampleTap<double>> taps, int64_t to) {
        const DataType type = context.input_layout().type;
        const size_t size = element_size(type);
        std::byte* out = context.output() + static_cast<size_t>(to) * size;
        if (taps.empty()) {
            std::memset(out, 0, size);
        } else if (modes.interpolation == Interpolation::Nearest) {
            std::memcpy(out, context.input() + static_cast<size_t>(plane + taps[0].offset) * size, size);
        } else {
            double sum = 0;
            for (const SampleTap<double>& tap : taps) {
                sum += load_any_number(type, context.input(), plane + tap.offset) * tap.weight;
            }
            store_any_number(type, out, 0, sum);
        }
    }
};

}  // namespace onnxlite::detail::builtin
