// AveragePool and GlobalAveragePool.
#pragma once

#include "onnxlite/ops/loops/pooling.hpp"
#include "onnxlite/ops/pool/pooling.hpp"

namespace onnxlite::detail {

struct AveragePoolParams {
    Window window;
    Pooling kind = Pooling::Average;
    bool is_global = false;
};

constexpr Pooling average_kind(const Attributes& attributes) {
    return attributes.flag("count_include_pad") ? Pooling::AverageWithPadding : Pooling::Average;
}

/// A window wholly in the padding gives 0, and the average of an empty image is NaN.
template <class T>
void run_average_pool(const AveragePoolParams& params, const RunContext& context) {
    const Window& window = params.window;
    for_each_pooled(window, context, [&](int64_t index, int64_t plane, const Shape& position) {
        const T* x = context.input<T>() + plane;
        T sum = 0;
        window.for_each_line(position, [&](int64_t source, int64_t /*tap*/, int64_t count) {
            sum += sum_of_line(x + source, window.dilations.back(), count, [](T value) { return value; });
        });
        T divisor = 1;
        for (int axis = 0; axis < position.rank(); ++axis) {
            divisor *= static_cast<T>(averaged_taps(params.kind, window.axis(axis), position[axis]));
        }
        context.output<T>()[index] = sum / (params.is_global ? divisor : std::max<T>(divisor, 1));
    });
}

template <bool IsGlobal>
struct AveragePoolOperator : PoolOperator<IsGlobal> {
    using Params = AveragePoolParams;

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        params = {PoolOperator<IsGlobal>::window_of(context), average_kind(context.attributes()), IsGlobal};
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        run_average_pool<T>(params, context);
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct AveragePool : AveragePoolOperator<false> {
    static constexpr Schema schema{
        .name = "AveragePool",
        .inputs = "X:T",
        .outputs = "Y:T",
        .attributes =
            "auto_pad:string ceil_mode:int@10- count_include_pad:int@7- dilations:ints@19- kernel_shape:ints! "
            "pads:ints strides:ints",
        .types = {types::floats},
        .family = OpFamily::Pooling,
    };
};

struct GlobalAveragePool : AveragePoolOperator<true> {
    static constexpr Schema schema{
        .name = "GlobalAveragePool",
        .inputs = "X:T",
        .outputs = "Y:T",
        .types = {types::floats},
        .family = OpFamily::Pooling,
    };
};

}  // namespace onnxlite::detail::builtin
