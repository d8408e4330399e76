// Softmax, LogSoftmax and Hardmax.
#pragma once

#include <cmath>

#include "onnxlite/backends/cpu/reduce/softmax.hpp"
#include "onnxlite/ops/norm/axis_lines.hpp"

namespace onnxlite::detail {

struct FusedAttention;

struct SoftmaxFamily {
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

template <class = void>
void run_softmax(const AxisLines& lines, const float* x, float* y, bool is_logarithm, const RunContext& context) {
    constexpr int64_t element_cost = 16;
    constexpr int64_t band = 256;  // Of lines that lie side by side.
    const int64_t bands = divide_up(lines.inner, band);
    const auto run_lines = [&](int64_t at, int64_t count) {
        const SoftmaxLines block{x + at, y + at, count, lines.size, lines.inner, is_logarithm};
        dispatch(context.isa(), [&](auto tag) { softmax(tag, block); });
    };
    const int64_t cost = lines.size * std::min(lines.inner, band) * element_cost;
    context.workers().for_ranges(lines.outer * bands, cost, [&](int64_t first, int64_t last, int /*worker*/) {
        if (lines.inner == 1) {
            run_lines(first * lines.size, last - first);
            return;
        }
        for (int64_t index = first; index < last; ++index) {
            const int64_t column = index % bands * band;
            run_lines(index / bands * lines.size * lines.inner + column, std::min(band, lines.inner - column));
        }
    });
}

template <class = void>
void run_softmax(const AxisLines& lines, const double* x, double* y, bool is_logarithm, const RunContext& context) {
    lines.for_each(context.workers(), [&](int64_t start, int64_t end) {
        int64_t best = start;
        for (int64_t i = start; i < end; i += lines.inner) {
            best = x[i] > x[best] ? i : best;
        }
        const double highest = x[best];
        double rest = 0;  // The sum without its greatest term, 1, which would round small ones away.
        for (int64_t i = start; i < end; i += lines.inner) {
            rest += i == best ? x[i] - highest : std::exp(x[i] - highest);  // An infinite maximum gives NaN.
        }
        const double log_sum = std::log1p(rest);
        for (int64_t i = start; i < end; i += lines.inner) {
            y[i] = is_logarithm ? x[i] - highest - log_sum : std::exp(x[i] - highest) / (1 + rest);
        }
    });
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Softmax : SoftmaxFamily {
    static constexpr Schema schema = softmax_schema("Softmax");

    using Companions = OpSet<FusedAttention>;

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        run_softmax(params, context.input<T>(), context.output<T>(), false, context);
    }
};

struct LogSoftmax : SoftmaxFamily {
    static constexpr Schema schema = softmax_schema("LogSoftmax");

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        run_softmax(params, context.input<T>(), context.output<T>(), true, context);
    }
};

/// The first of equal maxima wins, and NaN counts as the greatest, as in NumPy.
struct Hardmax : SoftmaxFamily {
    static constexpr Schema schema = softmax_schema("Hardmax");

    template <class T>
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
