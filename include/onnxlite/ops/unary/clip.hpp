// Clip. NaN is kept, and where the bounds cross, the upper one wins.
#pragma once

#include "onnxlite/ops/unary/activation_steps.hpp"
#include "onnxlite/ops/unary/unary_operator.hpp"

namespace onnxlite::detail::builtin {

struct Clip {
    static constexpr Schema schema{
        .name = "Clip",
        .inputs = "input:T min:T? max:T?",
        .outputs = "output:T",
        .attributes = "max:float@-10 min:float@-10",
        .types = {types::numbers},
        .elementwise = true,
        .family = OpFamily::Activation,
    };

    using Loops = UnaryLoops;
    using Params = UnaryParams;
    using Kernels = TypeList<float, double, int32_t, int64_t, uint64_t>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        for (int i = 1; i <= 2; ++i) {
            if (context.has_input(i) && differ(context.input(i).count(), 1)) {
                return context.fail("its bound has the shape ", context.input(i).dims, ", and must be a scalar");
            }
        }
        const bool has_attributes = context.attributes().has("min") || context.attributes().has("max");
        if (has_attributes && !is_real(context.input().type)) {
            return context.invalid("the attributes min and max cannot bound ", context.input().type);
        }
        context.output().set_shape_like(context.input());
        if (!has_attributes && context.input().is_known() && context.output().carry_values()) {
            carry(context);
        }
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const EpilogueStep bounds = clip_attribute_step(context.attributes(), context.version());
        params = {bounds.a, bounds.b};
        context.allow_in_place();
        return true;
    }

    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        T low = std::numeric_limits<T>::lowest();
        T high = std::numeric_limits<T>::max();
        if constexpr (std::floating_point<T>) {
            low = params.a;
            high = params.b;
        }
        low = context.has_input(1) ? *context.input<T>(1) : low;
        high = context.has_input(2) ? *context.input<T>(2) : high;
        Loop::clamp(low, high, context);
    }

private:
    ONNXLITE_COLD static constexpr void carry(InferContext& context) {
        const bool are_real = is_real(context.input().type);
        const auto is_less = [&](Dim a, Dim b) { return are_real ? a.real() < b.real() : a.value() < b.value(); };
        const TensorInfo& low = context.input(1);
        const TensorInfo& high = context.input(2);
        if ((context.has_input(1) && !low.is_known()) || (context.has_input(2) && !high.is_known())) {
            return;
        }
        context.output().values = context.input().values;
        for (Dim& value : context.output().values) {
            value = context.has_input(1) && is_less(value, low.values[0]) ? low.values[0] : value;
            value = context.has_input(2) && is_less(high.values[0], value) ? high.values[0] : value;
        }
    }
};

}  // namespace onnxlite::detail::builtin
