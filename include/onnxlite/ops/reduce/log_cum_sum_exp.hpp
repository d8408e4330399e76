// LogCumSumExp.
#pragma once

#include "onnxlite/ops/reduce/fold.hpp"

namespace onnxlite::detail {

/// log(exp(a) + exp(b)), which does not overflow.
inline double log_add_exp(double a, double b) {
    // The difference of two equal infinities is NaN.
    const double gap = a == b ? 0 : std::abs(a - b);
    return (a > b ? a : b) + std::log1p(std::exp(-gap));
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct LogCumSumExp {
    static constexpr Schema schema{
        .name = "LogCumSumExp",
        .since = 29,
        .inputs = "X:T",
        .outputs = "Y:T",
        .attributes = "axis:int",
        .types = {types::floats},
        .family = OpFamily::Arithmetic,
    };

    using Params = FoldPass;
    using Kernels = TypeList<float, double>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        int axis = 0;
        return context.resolve_axis(context.attributes().integer("axis"), context.input().rank(), axis);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        int axis = 0;
        context.resolve_axis(context.attributes().integer("axis"), shape.rank(), axis);
        params = {shape.count(0, axis), shape[axis], shape.count(axis + 1)};
        context.allow_in_place();
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        const T* x = context.input<T>();
        T* y = context.output<T>();
        for (int64_t line = 0; line < params.outer * params.inner; ++line) {
            int64_t at = line / params.inner * params.length * params.inner + line % params.inner;
            double total = -std::numeric_limits<double>::infinity();
            for (int64_t step = 0; step < params.length; ++step, at += params.inner) {
                total = log_add_exp(total, double{x[at]});
                y[at] = static_cast<T>(total);
            }
        }
    }
};

}  // namespace onnxlite::detail::builtin
