// Softmax.
#pragma once

#include <cmath>

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::ops {

struct Softmax {
    static constexpr Schema schema{
        .name = "Softmax",
        .inputs = "input:T",
        .outputs = "output:T",
        .attributes = "axis:int",
        .types = {types::floats},
    };

    using Kernels = TypeList<float, double>;

    struct Params {
        int64_t outer = 1;
        int64_t size = 1;
        int64_t inner = 1;
    };

    static constexpr bool read_axis(const NodeContext& context, int& axis) {
        const int64_t given = context.attributes().integer("axis", context.version() < 13 ? 1 : -1);
        return context.resolve_axis(given, context.input().rank(), axis);
    }

    static constexpr bool infer(InferContext& context) {
        int axis = 0;
        context.output().set_shape_like(context.input());
        return read_axis(context, axis);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        int axis = 0;
        read_axis(context, axis);
        const Shape shape = context.input_shape();
        // Before opset 13, every axis from the given one on takes part.
        const int end = context.version() < 13 ? shape.rank() : axis + 1;
        params = {shape.count(0, axis), shape.count(axis, end), shape.count(end)};
        context.allow_in_place();
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        for (int64_t outer = 0; outer < params.outer; ++outer) {
            for (int64_t inner = 0; inner < params.inner; ++inner) {
                const int64_t start = outer * params.size * params.inner + inner;
                run_line(context.input<T>() + start, context.output<T>() + start, params.size * params.inner,
                         params.inner);
            }
        }
    }

private:
    template <class T>
    static void run_line(const T* x, T* y, int64_t end, int64_t stride) {
        T highest = x[0];
        for (int64_t i = 0; i < end; i += stride) {
            highest = x[i] > highest ? x[i] : highest;
        }
        T sum = 0;
        for (int64_t i = 0; i < end; i += stride) {
            y[i] = std::exp(x[i] - highest);
            sum += y[i];
        }
        for (int64_t i = 0; i < end; i += stride) {
            y[i] /= sum;
        }
    }
};

}  // namespace onnxlite::ops
