// LpPool and GlobalLpPool. Their attribute `p` is a float in opset 1 and an integer later, so its type is `any`.
#pragma once

#include <cmath>

#include "onnxlite/ops/pool/pooling.hpp"

namespace onnxlite::detail {

struct LpPoolParams {
    Window window;
    double p = 2;
};

/// In double, so that the powers of floats do not overflow.
inline void run_lp_pool(const LpPoolParams& params, const RunContext& context) {
    const Window& window = params.window;
    const auto power = [&](double value) {
        return params.p == 2 ? value * value : std::pow(std::abs(value), params.p);
    };
    for_each_pooled(window, context, [&](int64_t index, int64_t plane, const Shape& position) {
        double sum = 0;
        window.for_each_line(position, [&](int64_t source, int64_t /*tap*/, int64_t count) {
            sum += sum_of_line(context.input<double>() + plane + source, window.dilations.back(), count, power);
        });
        context.output<double>()[index] = params.p == 2 ? std::sqrt(sum) : std::pow(sum, 1 / params.p);
    });
}

template <bool IsGlobal>
struct LpPoolOperator : PoolOperator<IsGlobal> {
    using Kernels = TypeList<double>;
    using Params = LpPoolParams;

    static constexpr double exponent(const NodeContext& context) {
        const Attribute* p = context.attributes().find("p");
        if (p == nullptr) {
            return 2;
        }
        return p->type == AttributeType::Float ? static_cast<double>(p->f) : static_cast<double>(p->i);
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        return exponent(context) > 0 ? PoolOperator<IsGlobal>::infer(context) : context.invalid("p must be positive");
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        params = {PoolOperator<IsGlobal>::window_of(context), exponent(context)};
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        run_lp_pool(params, context);
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct LpPool : LpPoolOperator<false> {
    static constexpr Schema schema{
        .name = "LpPool",
        .inputs = "X:T",
        .outputs = "Y:T",
        .attributes =
            "auto_pad:string ceil_mode:int@18- dilations:ints@18- kernel_shape:ints! p:any pads:ints strides:ints",
        .types = {types::floats},
        .family = OpFamily::Pooling,
    };
};

struct GlobalLpPool : LpPoolOperator<true> {
    static constexpr Schema schema{
        .name = "GlobalLpPool",
        .inputs = "X:T",
        .outputs = "Y:T",
        .attributes = "p:any",
        .types = {types::floats},
        .family = OpFamily::Pooling,
    };
};

}  // namespace onnxlite::detail::builtin
