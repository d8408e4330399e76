// The formula for what a function of one float makes of each byte.
#pragma once

#include "onnxlite/backends/mcu/constants/operator_formulas.hpp"
#include "onnxlite/ops/loops/epilogue.hpp"

namespace onnxlite::detail::mcu {

/// Values are kept within this, so that no step overflows a double.
inline constexpr double largest_value = 1e37;

constexpr bool can_tabulate(const EpilogueStep& step) {
    using enum EpilogueOp;
    const auto is_finite = [](float x) { return (std::bit_cast<uint32_t>(x) & ~sign_bit) < infinity_bits; };
    if (step.op == Clamp) {
        return !is_nan(std::bit_cast<uint32_t>(step.a)) && !is_nan(std::bit_cast<uint32_t>(step.b));
    }
    for (const EpilogueOp op :
         {Affine, LeakyRelu, HardSigmoid, HardSwish, Sigmoid, Silu, Tanh, GeluTanh, Exp, Square, Abs, Divide, Elu}) {
        if (step.op == op) {
            return is_finite(step.a) && is_finite(step.b) && (op != Divide || step.a != 0);
        }
    }
    return false;
}

constexpr double step_result(EpilogueOp op, double a, double b, double x) {
    const auto sigmoid = [](double z) { return 1 / (1 + exponential(-z)); };
    switch (op) {
        case EpilogueOp::Clamp:
            return std::min(std::max(x, a), b);
        case EpilogueOp::LeakyRelu:
            return x < 0 ? a * x : x;
        case EpilogueOp::HardSigmoid:
            return std::clamp(a * x + b, 0.0, 1.0);
        case EpilogueOp::HardSwish:
            return x * std::clamp(a * x + b, 0.0, 1.0);
        case EpilogueOp::Sigmoid:
            return sigmoid(x);
        case EpilogueOp::Silu:
            return x * sigmoid(a * x);
        case EpilogueOp::Tanh:
            return 2 * sigmoid(2 * x) - 1;
        case EpilogueOp::GeluTanh:
            return x * sigmoid(1.5957691216057308 * (x + 0.044715 * x * x * x));  // The factor is the root of 8 / pi.
        case EpilogueOp::Exp:
            return exponential(x);
        case EpilogueOp::Square:
            return x * x;
        case EpilogueOp::Abs:
            return magnitude(x);
        case EpilogueOp::Divide:
            return x / a;
        case EpilogueOp::Elu:
            return x < 0 ? a * (exponential(b * x) - 1) : x;
        default:
            return a * x + b;
    }
}

struct TableFormula {
    static constexpr std::string_view name = "table";

    /// A ByteCoding without padding.
    struct Side {
        float scale = 1;
        int32_t zero = 0;
        int32_t flip = 0;
    };

    struct Step {
        int32_t op = 0;
        float a = 0;
        float b = 0;
    };

    Side from;
    Side to;
    int32_t count = 0;
    Step steps[Epilogue::capacity] = {};

    constexpr void compute(const FormulaInput* /*inputs*/, uint32_t* out) const {
        const auto rounded = [](double x) { return real_of(float_bits(std::clamp(x, -largest_value, largest_value))); };
        const ByteCoding coding{.zero = to.zero};
        for (int byte = 0; byte < 256; ++byte) {
            double x = rounded(((byte ^ from.flip) - from.zero) * double{from.scale});
            for (int i = 0; i < count; ++i) {
                x = rounded(step_result(static_cast<EpilogueOp>(steps[i].op), steps[i].a, steps[i].b, x));
            }
            put_byte(out, byte, coding.code_of(static_cast<float>(rounded(x / double{to.scale}))) ^ to.flip);
        }
    }
};

}  // namespace onnxlite::detail::mcu
