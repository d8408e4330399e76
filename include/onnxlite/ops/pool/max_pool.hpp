// MaxPool.
#pragma once

#include "onnxlite/ops/shared/window.hpp"

namespace onnxlite::ops {

struct MaxPool {
    static constexpr Schema schema{
        .name = "MaxPool",
        .inputs = "X:T",
        .outputs = "Y:T",
        .attributes = "auto_pad:string ceil_mode:int dilations:ints kernel_shape:ints! pads:ints strides:ints",
        .types = {types::floats},
    };

    using Kernels = TypeList<float, double>;
    using Params = Window;

    static constexpr WindowReader reader(const NodeContext& context) {
        Dims kernel;
        kernel.append(context.attributes().ints("kernel_shape"));
        return {context, spatial_dims(context.input()), kernel};
    }

    static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input();
        if (x.rank() < 3) {
            return context.fail("its input ", x.dims, " has no spatial axis");
        }
        context.output().set_shape({x.dims[0], x.dims[1]});
        return reader(context).infer(context.output().dims);
    }

    static constexpr bool plan(PlanContext& context, Params& window) {
        window = reader(context).window();
        return true;
    }

    template <class T>
    static void run(const Params& window, const RunContext& context) {
        T* y = context.output<T>();
        for (int64_t plane = 0; plane < context.output_layout().shape.count(0, 2); ++plane) {
            const T* x = context.input<T>() + plane * window.input.count();
            Shape position = origin_of(window.output);
            do {
                *y = std::numeric_limits<T>::lowest();
                Shape tap = origin_of(window.kernel);
                do {
                    const int64_t source = window.source(position, tap);
                    *y = source >= 0 && x[source] > *y ? x[source] : *y;
                } while (advance(tap, window.kernel));
                ++y;
            } while (advance(position, window.output));
        }
    }
};

}  // namespace onnxlite::ops
