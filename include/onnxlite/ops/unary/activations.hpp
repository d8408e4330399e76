// The activation functions.
#pragma once

#include "onnxlite/ops/unary/step_operator.hpp"

namespace onnxlite::detail::builtin {

struct Relu : StepOperator<Relu> {
    static constexpr Schema schema = activation_schema("Relu", 1, {}, types::floats | types::signed_integers);

    using Kernels = TypeList<float, double, int64_t>;

    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        if constexpr (std::is_same_v<T, float>) {
            Loop::clamp(0.0F, float_infinity, context);
        } else {
            Loop::template apply_steps<T>(params, context);
        }
    }
};

struct LeakyRelu : StepOperator<LeakyRelu> {
    static constexpr Schema schema = activation_schema("LeakyRelu", 1, "alpha:float");
};

struct Elu : StepOperator<Elu> {
    static constexpr Schema schema = activation_schema("Elu", 1, "alpha:float");
};

struct Celu : StepOperator<Celu> {
    static constexpr Schema schema = activation_schema("Celu", 12, "alpha:float");
};

struct Selu : StepOperator<Selu> {
    static constexpr Schema schema = activation_schema("Selu", 1, "alpha:float gamma:float");
};

struct Sigmoid : StepOperator<Sigmoid> {
    static constexpr Schema schema = activation_schema("Sigmoid", 1);
};

struct HardSigmoid : StepOperator<HardSigmoid> {
    static constexpr Schema schema = activation_schema("HardSigmoid", 1, "alpha:float beta:float");
};

struct HardSwish : StepOperator<HardSwish> {
    static constexpr Schema schema = activation_schema("HardSwish", 14);
};

struct Swish : StepOperator<Swish> {
    static constexpr Schema schema = activation_schema("Swish", 24, "alpha:float");
};

struct Softplus : StepOperator<Softplus> {
    static constexpr Schema schema = activation_schema("Softplus", 1);
};

struct Mish : StepOperator<Mish> {
    static constexpr Schema schema = activation_schema("Mish", 18);
};

struct Gelu : StepOperator<Gelu> {
    static constexpr Schema schema = activation_schema("Gelu", 20, "approximate:string");

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const std::string_view form = context.attributes().text("approximate", "none");
        if (form != "none" && form != "tanh") {
            return context.invalid("its attribute approximate is ", Quoted{form}, ", not none or tanh");
        }
        return UnaryBase::infer(context);
    }
};

struct Softsign : UnaryOperator<Softsign> {
    static constexpr Schema schema = activation_schema("Softsign", 1);

    static auto apply(auto x) { return x / (1 + std::abs(x)); }
};

struct ThresholdedRelu : UnaryOperator<ThresholdedRelu> {
    static constexpr Schema schema = activation_schema("ThresholdedRelu", 10, "alpha:float");

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.a = context.attributes().real("alpha", 1);
        return UnaryBase::plan(context, params);
    }

    template <class T>
    static T apply(T x, const Params& params) {
        return x > static_cast<T>(params.a) ? x : 0;
    }
};

struct Shrink : UnaryOperator<Shrink> {
    static constexpr Schema schema = activation_schema("Shrink", 9, "bias:float lambd:float", types::numbers);

    using Companions = OpSet<Cast>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) { return expand_through_double(rewriter); }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = {context.attributes().real("lambd", 0.5F), context.attributes().real("bias")};
        return UnaryBase::plan(context, params);
    }

    template <class T>
    static T apply(T x, const Params& params) {
        const auto threshold = static_cast<T>(params.a);
        const auto bias = static_cast<T>(params.b);
        return x < -threshold ? x + bias : x > threshold ? x - bias : 0;
    }
};

}  // namespace onnxlite::detail::builtin
