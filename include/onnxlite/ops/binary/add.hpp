// Add.
#pragma once

#include "onnxlite/ops/shared/broadcast.hpp"
#include "onnxlite/ops/shared/odometer.hpp"

namespace onnxlite::ops {

struct Add {
    static constexpr Schema schema{.name = "Add", .inputs = "A:T B:T", .outputs = "C:T", .types = {types::floats}};

    using Kernels = TypeList<float, double>;

    struct Params {
        Shape a_strides;
        Shape b_strides;
    };

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input(0));
        return broadcast_into(context, context.output().dims, context.input(1).dims);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.a_strides = broadcast_strides(context.input_shape(0), context.output().rank());
        params.b_strides = broadcast_strides(context.input_shape(1), context.output().rank());
        context.allow_in_place(0);
        context.allow_in_place(1);
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        T* out = context.output<T>();
        Shape position = origin_of(params.a_strides);
        do {
            *out++ = context.input<T>(0)[offset_of(position, params.a_strides)] +
                     context.input<T>(1)[offset_of(position, params.b_strides)];
        } while (advance(position, context.output_layout().shape));
    }
};

}  // namespace onnxlite::ops
