// The base of operators that are steps of an epilogue, and so share its kernels.
#pragma once

#include <cmath>

#include "onnxlite/ops/shared/wrapping.hpp"
#include "onnxlite/ops/unary/activation_steps.hpp"
#include "onnxlite/ops/unary/unary_operator.hpp"

namespace onnxlite::detail {

template <class Real>
Real step_on_real(const EpilogueStep& step, Real x) {
    const auto a = static_cast<Real>(step.a);
    const auto b = static_cast<Real>(step.b);
    switch (step.op) {
        case EpilogueOp::Affine:
            return a * x + b;
        case EpilogueOp::Clamp:
            return std::min(std::max(x, a), b);
        case EpilogueOp::LeakyRelu:
            return x < 0 ? a * x : x;
        case EpilogueOp::HardSigmoid:
            return std::clamp<Real>(a * x + b, 0, 1);
        case EpilogueOp::HardSwish:
            return x * std::clamp<Real>(x / 6 + 0.5, 0, 1);
        case EpilogueOp::Sigmoid:
            return 1 / (1 + std::exp(-x));
        case EpilogueOp::Silu:
            return x / (1 + std::exp(-a * x));
        case EpilogueOp::Tanh:
            return std::tanh(x);
        case EpilogueOp::Gelu:
            return x * std::erfc(-x / std::sqrt(2.0)) / 2;
        case EpilogueOp::GeluTanh:
            return x * (1 + std::tanh(0.7978845608028654 * (x + 0.044715 * x * x * x))) / 2;
        case EpilogueOp::Exp:
            return std::exp(x);
        case EpilogueOp::Log:
            return std::log(x);
        case EpilogueOp::Erf:
            return std::erf(x);
        case EpilogueOp::Sqrt:
            return std::sqrt(x);
        case EpilogueOp::Abs:
            return std::abs(x);
        case EpilogueOp::Reciprocal:
            return 1 / x;
        case EpilogueOp::Elu:
            return x < 0 ? a * std::expm1(b * x) : x;
        case EpilogueOp::Softplus:
            return std::max<Real>(x, 0) + std::log1p(std::exp(-std::abs(x)));
        case EpilogueOp::Mish:
            return x * std::tanh(std::log1p(std::exp(x)));
        default:
            return x;  // The other steps come from fusion, which is for float alone.
    }
}

/// Relu, Abs or Neg.
template <class Integer>
Integer step_on_integer(const EpilogueStep& step, Integer x) {
    if (step.op == EpilogueOp::Clamp) {
        return x > 0 ? x : 0;
    }
    return step.op == EpilogueOp::Abs && x > 0 ? x : static_cast<Integer>(0 - wrapping(x));
}

template <class T>
void step_loop(const void* params, const RunContext& context, int64_t begin, int64_t end) {
    const Epilogue& epilogue = *static_cast<const Epilogue*>(params);
    const T* in = context.input<T>();
    T* out = context.output<T>();
    if constexpr (std::is_same_v<T, float>) {
        dispatch(context.isa(),
                 [&](auto tag) { apply_epilogue(tag, epilogue, in + begin, nullptr, out + begin, end - begin); });
    } else {
        for (int index = 0; index < epilogue.count; ++index, in = out) {
            for (int64_t i = begin; i < end; ++i) {
                if constexpr (std::integral<T>) {
                    out[i] = step_on_integer(epilogue.at(index), in[i]);
                } else {
                    out[i] = step_on_real(epilogue.at(index), in[i]);
                }
            }
        }
    }
}

template <class Op>
struct StepOperator : UnaryBase {
    using Params = Epilogue;

    static constexpr bool plan(PlanContext& context, Params& params) {
        constexpr uint64_t kind = op_kind(Op::schema.domain, Op::schema.name);
        params = activation_steps(kind, context.attributes(), context.version());
        context.allow_in_place();
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        run_unary(&params, context, 8, step_loop<T>);
    }
};

/// Any steps that read no residual.
struct Activations : StepOperator<Activations> {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "Activations",
        .inputs = "X:T",
        .outputs = "Y:T",
        .attributes = "epilogue_ops:ints epilogue_numbers:floats",
        .types = {DataType::Float},
        .elementwise = true,
    };

    using Kernels = TypeList<float>;
};

}  // namespace onnxlite::detail
