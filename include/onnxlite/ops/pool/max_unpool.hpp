// MaxUnpool.
//
// With `output_shape`, ONNX's reference reads the indices as offsets into that shape, which is what MaxPool gives for
// such an input, while its backend tests read them as offsets into the shape that the attributes imply. We take the
// first reading, unless only the second puts every value inside the window that it was pooled from.
#pragma once

#include "onnxlite/ops/shared/window.hpp"

namespace onnxlite::detail::builtin {

struct MaxUnpool {
    static constexpr Schema schema{
        .name = "MaxUnpool",
        .since = 9,
        .inputs = "X:T I:int64 output_shape:int64?",
        .outputs = "output:T",
        .attributes = "kernel_shape:ints! pads:ints strides:ints",
        .types = {types::floats},
        .family = OpFamily::Pooling,
    };

    using Params = Window;

    static constexpr TransposedWindowReader reader(const NodeContext& context) {
        return {context, spatial_dims(context.input()), kernel_dims(context)};
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input();
        const IntList wanted = context.int_list(2);
        if (x.rank() < 3 || differ(x.count(), context.input(1).count())) {
            return context.fail("cannot unpool ", x.dims, " with the indices ", context.input(1).dims);
        }
        if (wanted.is_present() && wanted.size() >= 0 && wanted.size() != x.rank()) {
            return context.fail("output_shape has ", wanted.size(), " values; expected ", x.rank());
        }
        TensorInfo& y = context.output();
        y.set_shape({x.dims[0], x.dims[1]});
        if (!reader(context).infer(y.dims)) {
            return false;
        }
        for (int axis = 0; wanted.is_present() && axis < x.rank(); ++axis) {
            y.dims[axis] = wanted[axis];
        }
        return y.count() != 0 || !differ(x.count(), 0) || context.fail("the output ", y.dims, " is empty");
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& window) {
        window = reader(context).window();
        return true;
    }

    template <class = void>
    static bool run(const Params& window, const RunContext& context) {
        const Layout& output = context.output_layout();
        const auto size = static_cast<int64_t>(element_size(output.type));
        Shape implied{context.input_layout().shape[0], context.input_layout().shape[1]};
        implied.append(window.input);
        const bool is_implied = !(implied == output.shape) && fits_in(implied, output.shape) &&
                                !stay_in_windows(window, context, output.shape) &&
                                stay_in_windows(window, context, implied);
        std::memset(context.output(), 0, static_cast<size_t>(output.count * size));
        for (int64_t i = 0; i < context.input_layout().count; ++i) {
            const int64_t index = context.input<int64_t>(1)[i];
            if (index < 0 || index >= output.count) {
                return context.fail("the index ", index, " is out of range for the output ", output.shape);
            }
            const int64_t target = is_implied ? offset_of(position_of(index, implied), output.shape.strides()) : index;
            copy_bytes(context.output() + target * size, context.input() + i * size, size);
        }
        return true;
    }

private:
    static bool fits_in(const Shape& inner, const Shape& outer) {
        return std::equal(inner.begin(), inner.end(), outer.begin(),
                          [](int64_t a, int64_t b) { return a > 0 && a <= b; });
    }

    static Shape position_of(int64_t offset, const Shape& shape) {
        Shape position = shape;
        for (int axis = shape.rank() - 1; axis >= 0; offset /= shape[axis--]) {
            position[axis] = offset % shape[axis];
        }
        return position;
    }

    static bool stay_in_windows(const Window& window, const RunContext& context, const Shape& shape) {
        const Layout& input = context.input_layout();
        for (int64_t i = 0; i < input.count; ++i) {
            const int64_t index = context.input<int64_t>(1)[i];
            if (index < 0 || index >= shape.count()) {
                return false;
            }
            const Shape pooled = position_of(i, input.shape);
            const Shape target = position_of(index, shape);
            for (int axis = 0; axis < window.kernel.rank(); ++axis) {
                const int64_t tap = target[axis + 2] - window.axis(axis).source(pooled[axis + 2]);
                if (tap < 0 || tap >= window.kernel[axis]) {
                    return false;
                }
            }
        }
        return true;
    }
};

}  // namespace onnxlite::detail::builtin
