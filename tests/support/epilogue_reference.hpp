// The epilogue's steps in double precision, written plainly.
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <numbers>

#include "onnxlite/backends/cpu/elementwise/epilogue.hpp"

namespace onnxlite::testing {

inline detail::Epilogue epilogue_of(std::initializer_list<detail::EpilogueStep> steps) {
    detail::Epilogue epilogue;
    for (const detail::EpilogueStep& step : steps) {
        epilogue.push(step);
    }
    return epilogue;
}

inline double reference_step(const detail::EpilogueStep& step, double x, double residual) {
    using enum detail::EpilogueOp;
    const double a = step.a;
    const double b = step.b;
    switch (step.op) {
        case Affine:
            return a * x + b;
        case Clamp:
            return std::clamp(x, a, b);
        case AddResidual:
            return x + residual;
        case MulResidual:
            return x * residual;
        case LeakyRelu:
            return x < 0 ? a * x : x;
        case HardSigmoid:
            return std::clamp(a * x + b, 0.0, 1.0);
        case HardSwish:
            return x * std::clamp(a * x + b, 0.0, 1.0);
        case Sigmoid:
            return 1 / (1 + std::exp(-x));
        case Silu:
            return x / (1 + std::exp(-a * x));
        case Tanh:
            return std::tanh(x);
        case Gelu:
            return x * std::erfc(-x / std::numbers::sqrt2) / 2;
        case GeluTanh:
            return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
        case Exp:
            return std::exp(x);
        case Log:
            return std::log(x);
        case Erf:
            return std::erf(x);
        case Sqrt:
            return std::sqrt(x);
        case Square:
            return x * x;
        case Divide:
            return x / a;
        case Elu:
            return x < 0 ? a * std::expm1(b * x) : x;
        case Softplus:
            return x > 40 ? x : std::log1p(std::exp(x));
        case Mish:
            return x * std::tanh(std::log1p(std::exp(x)));
        case Abs:
            return std::abs(x);
        case Reciprocal:
            return 1 / x;
    }
    return x;
}

inline double reference_epilogue(const detail::Epilogue& epilogue, double x, double residual) {
    for (int index = 0; index < epilogue.count; ++index) {
        x = reference_step(epilogue.at(index), x, residual);
    }
    return x;
}

/// One of each kind that a producer treats differently, picked by any number.
inline detail::Epilogue sample_epilogue(int64_t number) {
    using enum detail::EpilogueOp;
    switch (number % 5) {
        case 0:
            return {};
        case 1:
            return epilogue_of({detail::relu_step});
        case 2:
            return epilogue_of({{AddResidual}, {Clamp, -1, 2}});
        case 3:
            return epilogue_of({{Silu}, {AddResidual}});
        default:
            return epilogue_of({{AddResidual}, detail::relu_step, {Affine, 0.5F, 1}, {MulResidual}});
    }
}

}  // namespace onnxlite::testing
