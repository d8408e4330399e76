// DeformConv, for any number of spatial axes: a block of output points is sampled into columns, which the weights
// then multiply.
#pragma once

#include "onnxlite/ops/image/sample_taps.hpp"
#include "onnxlite/ops/shared/expect_shape.hpp"
#include "onnxlite/ops/shared/odometer.hpp"
#include "onnxlite/ops/shared/window.hpp"

namespace onnxlite::detail {

/// out = weights columns. The weights are `rows` by `depth`, and dense; there are `count` columns.
template <class T>
struct ColumnProduct {
    const T* weights;
    const T* columns;
    T* out;
    int64_t rows;
    int64_t depth;
    int64_t count;
    int64_t column_stride;
    int64_t out_stride;
};

struct ColumnLoops {
    /// In floats, for one worker.
    static constexpr int64_t scratch_for(int64_t /*depth*/, int64_t /*count*/) { return 0; }

    template <class T>
    static void multiply(const ColumnProduct<T>& product, Isa /*isa*/, float* /*scratch*/) {
        for (int64_t row = 0; row < product.rows; ++row) {
            for (int64_t i = 0; i < product.count; ++i) {
                T sum = 0;
                for (int64_t k = 0; k < product.depth; ++k) {
                    sum += product.weights[row * product.depth + k] * product.columns[k * product.column_stride + i];
                }
                product.out[row * product.out_stride + i] = sum;
            }
        }
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct DeformConv {
    static constexpr Schema schema{
        .name = "DeformConv",
        .since = 19,
        .inputs = "X:T W:T offset:T B:T? mask:T?",
        .outputs = "Y:T",
        .attributes = "dilations:ints group:int kernel_shape:ints offset_group:int pads:ints strides:ints",
        .types = {types::floats},
        .family = OpFamily::Layer,
    };

    using Loops = ColumnLoops;
    using Kernels = TypeList<float, double>;

    struct Params {
        Window window;
        int64_t groups = 1;
        int64_t offset_groups = 1;
        int64_t depth = 0;  ///< The rows of the columns: every tap of every input channel.
        int64_t most_taps = 0;
        int64_t columns = 0;  ///< Offsets in scratch.
        int64_t taps = 0;
        int64_t packed = 0;
    };

    static constexpr int64_t block = ONNXLITE_HAS_OS ? 64 : 4;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input(0);
        const TensorInfo& w = context.input(1);
        const int64_t groups = context.attributes().integer("group", 1);
        const int64_t offset_groups = context.attributes().integer("offset_group", 1);
        if (x.rank() < 3 || w.rank() != x.rank() || groups < 1 || differ(x.dims[1] % groups, 0) ||
            differ(x.dims[1] / groups, w.dims[1]) || differ(w.dims[0] % groups, 0)) {
            return context.fail("cannot convolve ", x.dims, " with the weights ", w.dims, " in ", groups, " group(s)");
        }
        if (offset_groups < 1 || offset_groups > (1 << 24) || differ(x.dims[1] % offset_groups, 0)) {
            return context.fail("offset_group ", offset_groups, " does not divide ", x.dims[1], " channels");
        }
        Dims points;
        if (!check_kernel_shape(context, w) || !WindowReader(context, spatial_dims(x), spatial_dims(w)).infer(points)) {
            return false;
        }
        const auto shape_with = [&](Dim channels) {
            Dims dims{x.dims[0], channels};
            dims.append(points);
            return dims;
        };
        context.output().set_shape(shape_with(w.dims[0]));
        const Dim taps = w.count(2) * offset_groups;
        if (w.is_concrete() && !(taps * max_rank).is_known()) {
            return context.fail("the weights ", w.dims, " have too many taps");
        }
        return expect_input_shape(context, 2, "offset", shape_with(taps * points.size())) &&
               expect_input_shape(context, 3, "B", {w.dims[0]}) &&
               expect_input_shape(context, 4, "mask", shape_with(taps));
    }

    template <class Loop>
    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const TensorInfo& w = context.input(1);
        params.window = WindowReader(context, spatial_dims(context.input()), spatial_dims(w)).window();
        params.groups = context.attributes().integer("group", 1);
        params.offset_groups = context.attributes().integer("offset_group", 1);
        params.depth = w.count(1).value() * params.groups;
        params.most_taps = SampleModes().most_taps(w.rank() - 2);
        const Dim points = block * context.threads();
        params.columns = context.add_scratch(points * params.depth * element_size(w.type));
        params.taps = context.add_scratch<SampleTap<double>>(points * params.most_taps);
        params.packed = context.add_scratch<float>(Loop::scratch_for(w.count(1).value(), block) * context.threads());
        context.describe_work("columns", context.output().count() * w.count(1));
        return true;
    }

    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        const int64_t points = params.window.output.count();
        const int64_t blocks = divide_up(points, block);
        const int64_t tasks = context.output_layout().shape[0] * blocks;
        const int64_t cost = block * context.input_layout(1).count;
        context.workers().for_ranges(tasks, cost, [&](int64_t begin, int64_t end, int worker) {
            for (int64_t i = begin; i < end; ++i) {
                const int64_t first = i % blocks * block;
                const Part part{i / blocks, first, std::min(block, points - first), worker};
                T* columns = context.scratch<T>(params.columns) + worker * block * params.depth;
                for (int64_t group = 0; params.depth > 0 && group < params.offset_groups; ++group) {
                    sample_group(params, context, part, group, columns);
                }
                multiply<Loop>(params, context, part, columns);
            }
        });
    }

private:
    struct Part {
        int64_t image;
        int64_t first;
        int64_t count;
        int worker;
    };

    /// `field` counts the taps of all images and offset groups, as the channels of `mask` do.
    template <class T>
    static void find_taps(const Params& params, const RunContext& context, const Part& part, const Shape& tap,
                          int64_t field, SampleTap<T>* taps, int64_t* counts) {
        const Window& window = params.window;
        const int axes = tap.rank();
        const int64_t points = window.output.count();
        const T* offsets = context.input<T>(2) + field * axes * points + part.first;
        const T* mask = context.has_input(4) ? context.input<T>(4) + field * points + part.first : nullptr;
        const SampleModes modes;
        Shape position = origin_of(window.output);
        for (int axis = 0; axis < axes; ++axis) {
            position[axis] = part.first / window.output.count(axis + 1) % window.output[axis];
        }
        for (int64_t i = 0; i < part.count; ++i, advance(position, window.output)) {
            SampleTaps<T> builder(modes, taps + i * params.most_taps, mask != nullptr ? mask[i] : 1);
            for (int axis = 0; axis < axes; ++axis) {
                const int64_t regular = window.axis(axis).source(position[axis], tap[axis]);
                builder.add_axis(static_cast<T>(regular) + offsets[axis * points + i], window.input[axis]);
            }
            counts[i] = builder.count();
        }
    }

    template <class T>
    static void sample_group(const Params& params, const RunContext& context, const Part& part, int64_t group,
                             T* columns) {
        const Window& window = params.window;
        const int64_t all_channels = context.input_layout().shape[1];
        const int64_t channels = all_channels / params.offset_groups;
        const int64_t kernel = window.kernel.count();
        auto* taps = context.scratch<SampleTap<T>>(params.taps) + part.worker * block * params.most_taps;
        int64_t counts[block];
        Shape tap = origin_of(window.kernel);
        for (int64_t k = 0; k < kernel; ++k, advance(tap, window.kernel)) {
            const int64_t field = (part.image * params.offset_groups + group) * kernel + k;
            find_taps(params, context, part, tap, field, taps, counts);
            const T* planes =
                context.input<T>() + (part.image * all_channels + group * channels) * window.input.count();
            sample_planes<T>({taps, counts, params.most_taps, part.count}, planes, channels, window.input.count(),
                             columns + (group * channels * kernel + k) * block, kernel * block);
        }
    }

    template <class Loop, class T>
    static void multiply(const Params& params, const RunContext& context, const Part& part, const T* columns) {
        const int64_t filters = context.input_layout(1).shape[0];
        const int64_t rows = filters / params.groups;
        const int64_t depth = params.depth / params.groups;
        const int64_t points = params.window.output.count();
        const T* w = context.input<T>(1);
        T* y = context.output<T>() + part.image * filters * points + part.first;
        float* packed = context.scratch<float>(params.packed) + Loop::scratch_for(depth, block) * part.worker;
        for (int64_t group = 0; group < params.groups; ++group) {
            const ColumnProduct<T> product{w + group * rows * depth,
                                           columns + group * depth * block,
                                           y + group * rows * points,
                                           rows,
                                           depth,
                                           part.count,
                                           block,
                                           points};
            Loop::multiply(product, context.isa(), packed);
        }
        for (int64_t filter = 0; filter < filters; ++filter) {
            const T bias = context.has_input(3) ? context.input<T>(3)[filter] : 0;
            for (int64_t i = 0; i < part.count; ++i) {
                y[filter * points + i] += bias;
            }
        }
    }
};

}  // namespace onnxlite::detail::builtin
