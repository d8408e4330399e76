// What the pooling operators share: their window, and the walk over their outputs.
#pragma once

#include "onnxlite/ops/shared/window.hpp"
#include "onnxlite/platform/target.hpp"

namespace onnxlite::detail {

/// `IsGlobal` pools take the whole input as their window.
template <bool IsGlobal>
struct PoolOperator {
    using Kernels = TypeList<float, double>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input();
        if (x.rank() < (IsGlobal ? 2 : 3)) {
            return context.fail("its input ", x.dims, " has no spatial axis");
        }
        TensorInfo& y = context.output();
        y.set_shape({x.dims[0], x.dims[1]});
        if (IsGlobal) {
            y.dims.resize(x.rank(), 1);
            return true;
        }
        return WindowReader(context, spatial_dims(x), kernel_dims(context)).infer(y.dims);
    }

    /// A global window has one axis, as long as all the spatial ones together.
    static constexpr Window window_of(const PlanContext& context) {
        context.describe_work("plain");
        if (IsGlobal) {
            const int64_t size = context.input_shape().count(2);
            return {{size}, {1}, {size}, {1}, {1}, {0}, {0}};
        }
        return WindowReader(context, spatial_dims(context.input()), kernel_dims(context)).window();
    }
};

/// Calls `body(output index, offset of the input plane, position)` for each output.
template <class Body>
void for_each_pooled(const Window& window, const RunContext& context, const Body& body) {
    const int64_t in_size = window.input.count();
    const int64_t out_size = window.output.count();
    const int64_t planes = context.output_layout().count / out_size;
    context.workers().for_ranges(planes, 16 * in_size, [&](int64_t begin, int64_t end, int /*worker*/) {
        Shape position = origin_of(window.output);
        int64_t index = begin * out_size;
        for (int64_t plane = begin; plane < end; ++plane) {
            do {
                if (index % 64 == 0 && context.is_cancelled()) {
                    return;
                }
                body(index++, plane * in_size, position);
            } while (advance(position, window.output));
        }
    });
}

/// The sum of `term(x[i * step])`. Halving keeps the rounding error of a long line small.
template <class T, class Term>
T sum_of_line(const T* x, int64_t step, int64_t count, const Term& term) {
    if (count > 128) {
        return sum_of_line(x, step, count / 2, term) + sum_of_line(x + count / 2 * step, step, count - count / 2, term);
    }
    T sums[4] = {};
    int64_t i = 0;
    for (; i + 4 <= count; i += 4) {
        ONNXLITE_UNROLL
        for (int k = 0; k < 4; ++k) {
            sums[k] += term(x[(i + k) * step]);
        }
    }
    for (; i < count; ++i) {
        sums[0] += term(x[i * step]);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

}  // namespace onnxlite::detail
