// Col2Im.
#pragma once

#include <algorithm>

#include "onnxlite/ops/loops/fold_runs.hpp"
#include "onnxlite/ops/loops/wrapping.hpp"
#include "onnxlite/ops/shared/odometer.hpp"
#include "onnxlite/ops/shared/window.hpp"

namespace onnxlite::detail::builtin {

struct Col2Im {
    static constexpr Schema schema{
        .name = "Col2Im",
        .since = 18,
        .inputs = "input:T image_shape:int64 block_shape:int64",
        .outputs = "output:T",
        .attributes = "dilations:ints pads:ints strides:ints",
        .types = {types::numbers | DataType::Bool},
    };

    using Kernels = TypeList<float, double, int64_t, uint64_t>;

    struct Params {
        Window window;
    };

    static constexpr Dims dims_of(const IntList& list) {
        Dims dims;
        for (int64_t i = 0; i < list.size(); ++i) {
            dims.push_back(list[i]);
        }
        return dims;
    }

    static constexpr Dim product_of(const Dims& dims) {
        Dim product = 1;
        for (const Dim dim : dims) {
            product = product * dim;
        }
        return product;
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& input = context.input();
        const int64_t axes = context.int_list(1).size();
        if (axes < 0 || context.int_list(2).size() < 0) {
            return true;
        }
        if (input.rank() != 3 || axes < 1 || axes > max_rank - 2) {
            return context.fail("cannot fold ", input.dims, " into an image of ", axes, " axes");
        }
        if (context.int_list(2).size() != axes) {
            return context.fail("block_shape has ", context.int_list(2).size(), " values; expected ", axes);
        }
        const Dims image = dims_of(context.int_list(1));
        const Dims block = dims_of(context.int_list(2));
        for (const Dim size : image) {
            if (size.is_known() && (size.value() < 0 || size.value() > max_elements)) {
                return context.fail("image_shape is ", image);
            }
        }
        Dims positions;
        if (!WindowReader(context, image, block).infer(positions)) {
            return false;
        }
        const bool is_known = context.int_list(1).is_known() && context.int_list(2).is_known();
        const bool overflows = is_known && !(product_of(block).is_known() && product_of(positions).is_known());
        if (overflows || differ(input.dims[1] % product_of(block), 0) || differ(input.dims[2], product_of(positions))) {
            return context.fail("the input ", input.dims, " does not hold blocks of ", block, " at ", positions,
                                " positions");
        }
        context.output().set_shape({input.dims[0], input.dims[1] / product_of(block)});
        context.output().dims.append(image);
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        params.window = WindowReader(context, dims_of(context.int_list(1)), dims_of(context.int_list(2))).window();
        return true;
    }

    /// Integers are added without a sign, which wraps.
    template <class T>
    static void run(const Params& params, const RunContext& context) {
        using Word = WideWrapping<T>;
        const int64_t pixels = params.window.input.count();
        const int64_t columns = params.window.kernel.count() * params.window.output.count();
        const int64_t planes = context.output_layout().shape.count(0, 2);
        context.workers().for_ranges(planes, 4 * columns, [&](int64_t begin, int64_t end, int /*worker*/) {
            for (int64_t plane = begin; plane < end; ++plane) {
                fold(params.window, context.input<Word>() + plane * columns, context.output<Word>() + plane * pixels);
            }
        });
    }

private:
    /// Where a row of positions starts in the image, apart from the last axis, or -1 in the padding.
    static int64_t row_start(const Window& window, const Shape& row, const Shape& tap) {
        int64_t offset = 0;
        for (int axis = 0; axis < row.rank(); ++axis) {
            const int64_t at =
                row[axis] * window.strides[axis] + tap[axis] * window.dilations[axis] - window.pads_begin[axis];
            if (at < 0 || at >= window.input[axis]) {
                return -1;
            }
            offset = offset * window.input[axis] + at;
        }
        return offset * window.input.back();
    }

    template <class T>
    static void fold(const Window& window, const T* in, T* image) {
        std::fill_n(image, window.input.count(), T{0});
        Shape rows = window.output;
        rows.pop_back();
        Shape row = origin_of(rows);
        Shape tap = origin_of(window.kernel);
        do {
            // The positions whose tap falls inside the image are the taps of a window as long as their row.
            const SlideAxis along = window.axis(rows.rank());
            const SlideAxis positions{.in = along.in,
                                      .kernel = along.out,
                                      .stride = along.dilation,
                                      .dilation = along.stride,
                                      .pad = along.pad};
            const TapRange inside = positions.taps_inside(tap.back());
            do {
                const int64_t start = row_start(window, row, tap);
                if (start >= 0 && inside.count() > 0) {
                    T* to = image + start + positions.source(tap.back(), inside.first);
                    for (int64_t i = 0; along.stride != 1 && i < inside.count(); ++i) {
                        to[i * along.stride] += in[inside.first + i];
                    }
                    fold_into<FoldOp::Sum>(to, in + inside.first, along.stride == 1 ? inside.count() : 0);
                }
                in += window.output.back();
            } while (advance(row, rows));
        } while (advance(tap, window.kernel));
    }
};

}  // namespace onnxlite::detail::builtin
