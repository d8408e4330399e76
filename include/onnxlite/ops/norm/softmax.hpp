// Softmax, LogSoftmax and Hardmax.
#pragma once

#include <cmath>

#include "onnxlite/ops/norm/axis_lines.hpp"

namespace onnxlite::detail {

struct FusedAttention;

struct SoftmaxLoops {
    template <bool IsLogarithm, class T>
    static void run(const AxisLines& lines, const T* x, T* y, const RunContext& context) {
        lines.for_each(context.workers(), [&](int64_t start, int64_t end) {
            int64_t best = start;
            for (int64_t i = start; i < end; i += lines.inner) {
                best = x[i] > x[best] ? i : best;
            }
            const double highest = x[best];
            const auto shifted = [&](int64_t i) { return double{x[i]} - highest; };
            double rest = 0;  // The sum without its greatest term, 1, which would round small ones away.
            for (int64_t i = start; i < end; i += lines.inner) {
                rest += i == best ? shifted(i) : std::exp(shifted(i));  // An infinite maximum gives NaN.
            }
            const double log_sum = std::log1p(rest);
            for (int64_t i = start; i < end; i += lines.inner) {
                y[i] = static_cast<T>(IsLogarithm ? shifted(i) - log_sum : std::exp(shifted(i)) / (1 + rest));
            }
        });
    }
};

struct SoftmaxFamily {
    using Loops = SoftmaxLoops;
    using Kernels = TypeList<float, double>;
    using Params = AxisLines;

    static constexpr bool read_axis(const NodeContext& context, int& axis) {
        const int64_t given = context.attributes().integer("axis", context.version() < 13 ? 1 : -1);
        return context.resolve_axis(given, context.input().rank(), axis);
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        int axis = 0;
        context.output().set_shape_like(context.input());
        return read_axis(context, axis);
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        int axis = 0;
        read_axis(context, axis);
        const Shape shape = context.input_shape();
        // Before opset 13, every axis from the given one on takes part.
        const int end = context.version() < 13 ? shape.rank() : axis + 1;
        params = {shape.count(0, axis), shape.count(axis, end), shape.count(end)};
        context.allow_in_place();
        return true;
    }
};

constexpr Schema softmax_schema(std::string_view name) {
    return {.name = name,
            .inputs = "input:T",
            .outputs = "output:T",
            .attributes = "axis:int",
            .types = {types::floats},
            .family = OpFamily::Activation};
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Softmax : SoftmaxFamily {
    static constexpr Schema schema = softmax_schema("Softmax");

    using Companions = OpSet<FusedAttention>;

    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        Loop::template run<false>(params, context.input<T>(), context.output<T>(), context);
    }
};

struct LogSoftmax : SoftmaxFamily {
    static constexpr Schema schema = softmax_schema("LogSoftmax");

    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        Loop::template run<true>(params, context.input<T>(), context.output<T>(), context);
    }
};

/// The first of equal maxima wins, and NaN counts as the greatest, as in NumPy.
struct Hardmax : SoftmaxFamily {
    static constexpr Schema schema = softmax_schema("Hardmax");

    template <class T, class>
    static void run(const Params& params, const RunContext& context) {
        const T* x = context.input<T>();
        T* y = context.output<T>();
        params.for_each(context.workers(), [&](int64_t start, int64_t end) {
            int64_t best = start;
            for (int64_t i = start; i < end && !std::isnan(x[best]); i += params.inner) {
                best = x[i] <= x[best] ? best : i;
            }
            for (int64_t i = start; i < end; i += params.inner) {
                y[i] = i == best ? 1 : 0;
            }
        });
    }
};

}  // namespace onnxlite::detail::builtin
