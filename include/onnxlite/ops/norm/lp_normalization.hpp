// LpNormalization.
#pragma once

#include <algorithm>
#include <cmath>

#include "onnxlite/ops/norm/axis_lines.hpp"

namespace onnxlite::detail::builtin {

/// A line of zeros stays zeros.
struct LpNormalization {
    static constexpr Schema schema{
        .name = "LpNormalization",
        .inputs = "input:T",
        .outputs = "output:T",
        .attributes = "axis:int p:int",
        .types = {types::floats},
        .family = OpFamily::Normalization,
    };

    using Kernels = TypeList<float, double>;

    struct Params {
        AxisLines lines;
        bool is_euclidean = true;
    };

    static constexpr bool read_axis(const NodeContext& context, int& axis) {
        return context.resolve_axis(context.attributes().integer("axis", -1), context.input().rank(), axis);
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const int64_t p = context.attributes().integer("p", 2);
        if (p != 1 && p != 2) {
            return context.invalid("p must be 1 or 2, but is ", p);
        }
        int axis = 0;
        context.output().set_shape_like(context.input());
        return read_axis(context, axis);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        int axis = 0;
        read_axis(context, axis);
        const Shape shape = context.input_shape();
        params = {{shape.count(0, axis), shape[axis], shape.count(axis + 1)},
                  context.attributes().integer("p", 2) == 2};
        context.allow_in_place();
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        const T* x = context.input<T>();
        T* y = context.output<T>();
        const int64_t step = params.lines.inner;
        params.lines.for_each(context.workers(), [&](int64_t start, int64_t end) {
            // In units of the largest element, squares neither overflow nor vanish.
            T unit = std::numeric_limits<T>::min();
            for (int64_t i = start; i < end; i += step) {
                unit = std::max(unit, std::abs(x[i]));
            }
            unit = std::isinf(unit) ? 1 : unit;
            T sum = 0;
            for (int64_t i = start; i < end; i += step) {
                y[i] = x[i] / unit;
                sum += params.is_euclidean ? y[i] * y[i] : std::abs(y[i]);
            }
            const T norm = params.is_euclidean ? std::sqrt(sum) : sum;
            for (int64_t i = start; norm != 0 && i < end; i += step) {
                y[i] /= norm;
            }
        });
    }
};

}  // namespace onnxlite::detail::builtin
