// Relu.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::ops {

struct Relu {
    static constexpr Schema schema{.name = "Relu", .inputs = "X:T", .outputs = "Y:T", .types = {types::numbers}};

    using Kernels = TypeList<float, double, int64_t>;

    struct Params {};

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params&) {
        context.allow_in_place();
        return true;
    }

    template <class T>
    static void run(const Params&, const RunContext& context) {
        const T* x = context.input<T>();
        T* y = context.output<T>();
        for (int64_t i = 0; i < context.output_layout().count; ++i) {
            y[i] = x[i] < 0 ? 0 : x[i];
        }
    }
};

}  // namespace onnxlite::ops
