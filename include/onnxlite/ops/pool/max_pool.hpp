// MaxPool and GlobalMaxPool. A NaN in a window is its maximum.
#pragma once

#include <cmath>

#include "onnxlite/ops/pool/pooling.hpp"

namespace onnxlite::detail {

struct MaxPoolParams {
    Window window;
    bool is_column_major = false;
};

/// The row-major `offset` into `shape` as a column-major one.
constexpr int64_t column_major_offset(int64_t offset, const Shape& shape) {
    int64_t result = 0;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        result = result * shape[axis] + offset % shape[axis];
        offset /= shape[axis];
    }
    return result;
}

/// The first of equal maxima gives the index. A window wholly in the padding gives minus infinity, and the index -1.
template <class T>
void run_max_pool(const MaxPoolParams& params, const RunContext& context) {
    const Window& window = params.window;
    T* y = context.output<T>();
    auto* indices = context.output<int64_t>(1);
    for_each_pooled(window, context, [&](int64_t index, int64_t plane, const Shape& position) {
        const T* x = context.input<T>() + plane;
        T largest = -std::numeric_limits<T>::infinity();
        int64_t found = -1;
        window.for_each_line(position, [&](int64_t source, int64_t /*tap*/, int64_t count) {
            for (; count > 0 && !std::isnan(largest); --count, source += window.dilations.back()) {
                if (!(x[source] <= largest) || found < 0) {
                    largest = x[source];
                    found = source;
                }
            }
        });
        y[index] = largest;
        if (indices != nullptr) {
            const bool reorders = params.is_column_major && found >= 0;
            indices[index] = found < 0 ? -1 : plane + (reorders ? column_major_offset(found, window.input) : found);
        }
    });
}

template <bool IsGlobal>
struct MaxPoolOperator : PoolOperator<IsGlobal> {
    using Params = MaxPoolParams;

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        params = {PoolOperator<IsGlobal>::window_of(context), context.attributes().flag("storage_order")};
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        run_max_pool<T>(params, context);
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct MaxPool : MaxPoolOperator<false> {
    static constexpr Schema schema{
        .name = "MaxPool",
        .inputs = "X:T",
        .outputs = "Y:T Indices:int64?",
        .attributes =
            "auto_pad:string ceil_mode:int@10- dilations:ints@10- kernel_shape:ints! pads:ints storage_order:int@8- "
            "strides:ints",
        .types = {types::floats | types::bytes},
        .family = OpFamily::Pooling,
    };

    static constexpr bool infer(InferContext& context) {
        if (!PoolOperator::infer(context)) {
            return false;
        }
        context.output(1).set_shape_like(context.output());
        return true;
    }
};

struct GlobalMaxPool : MaxPoolOperator<true> {
    static constexpr Schema schema{
        .name = "GlobalMaxPool",
        .inputs = "X:T",
        .outputs = "Y:T",
        .types = {types::floats},
        .family = OpFamily::Pooling,
    };
};

}  // namespace onnxlite::detail::builtin
