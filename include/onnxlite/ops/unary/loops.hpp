// The loops of the element-wise operators of one tensor.
#pragma once

#include <cmath>

#include "onnxlite/ops/loops/epilogue.hpp"
#include "onnxlite/ops/loops/wrapping.hpp"
#include "onnxlite/ops/shared/element_ranges.hpp"

namespace onnxlite::detail {

/// Two numbers from the attributes, for an operator that has any.
struct UnaryParams {
    float a = 0;
    float b = 0;
};

/// Computes the elements of the output from `begin` up to `end`.
using UnaryLoop = void (*)(const void* params, const RunContext& context, int64_t begin, int64_t end);

ONNXLITE_NOINLINE inline void run_unary(const void* params, const RunContext& context, int64_t cost, UnaryLoop loop) {
    for_element_ranges(context, context.output_layout().count, cost,
                       [&](int64_t begin, int64_t end, int) { loop(params, context, begin, end); });
}

/// The step must read no residual.
template <class = void>
double step_on_real(const EpilogueStep& step, double x) {
    const auto a = static_cast<double>(step.a);
    const auto b = static_cast<double>(step.b);
    switch (step.op) {
        case EpilogueOp::Affine:
            return a * x + b;
        case EpilogueOp::Clamp:
            return std::min(std::max(x, a), b);
        case EpilogueOp::LeakyRelu:
            return x < 0 ? a * x : x;
        case EpilogueOp::HardSigmoid:
            return std::clamp<double>(a * x + b, 0, 1);
        case EpilogueOp::HardSwish:
            // A float is not close enough to a sixth for doubles.
            return x * std::clamp<double>((step.a == 1.0F / 6 ? x / 6 : a * x) + b, 0, 1);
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
            return std::max<double>(x, 0) + std::log1p(std::exp(-std::abs(x)));
        case EpilogueOp::Mish:
            return x * std::tanh(std::log1p(std::exp(x)));
        case EpilogueOp::Square:
            return x * x;
        case EpilogueOp::Divide:
            return x / a;
        default:
            return x;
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

struct UnaryLoops {
    /// `Op::apply(x)` or `Op::apply(x, params)` gives an element.
    template <class Op, class T>
    static void apply(const UnaryParams& params, const RunContext& context) {
        run_unary(&params, context, 16, function_loop<Op, T>);
    }

    template <class T>
    static void apply_steps(const Epilogue& steps, const RunContext& context) {
        run_unary(&steps, context, 8, step_loop<T>);
    }

    /// Keeps NaN. Where the bounds cross, the upper one wins.
    template <class T>
    static void clamp(T low, T high, const RunContext& context) {
        const T* in = context.input<T>();
        T* out = context.output<T>();
        for (int64_t i = 0, count = context.output_layout().count; i < count; ++i) {
            out[i] = std::min(std::max(in[i], low), high);
        }
    }

    template <class T>
    static void step_loop(const void* params, const RunContext& context, int64_t begin, int64_t end) {
        const Epilogue& epilogue = *static_cast<const Epilogue*>(params);
        const T* in = context.input<T>();
        T* out = context.output<T>();
        for (int index = 0; index < epilogue.count; ++index, in = out) {
            for (int64_t i = begin; i < end; ++i) {
                if constexpr (std::integral<T>) {
                    out[i] = step_on_integer(epilogue.at(index), in[i]);
                } else {
                    out[i] = static_cast<T>(step_on_real(epilogue.at(index), static_cast<double>(in[i])));
                }
            }
        }
    }

private:
    template <class Op, class T>
    static auto element(T x, const UnaryParams& params) {
        if constexpr (requires { Op::apply(x); }) {
            return Op::apply(x);
        } else {
            return Op::apply(x, params);
        }
    }

    template <class Op, class T>
    static void function_loop(const void* erased, const RunContext& context, int64_t begin, int64_t end) {
        const UnaryParams params = *static_cast<const UnaryParams*>(erased);
        const T* in = context.input<T>();
        auto* out = context.output<decltype(element<Op>(T(), params))>();
        for (int64_t i = begin; i < end; ++i) {
            out[i] = element<Op>(in[i], params);
        }
    }
};

}  // namespace onnxlite::detail
