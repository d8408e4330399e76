// Turns SiLU, GELU, Mish, hard swish and hard sigmoid, spelled out in any order, into one `Activations` node each.
// All but the last are x times a gate, which is a function of x that rises from 0 to 1.
#pragma once

#include "onnxlite/ops/unary/step_operator.hpp"
#include "onnxlite/passes/spelled_terms.hpp"

namespace onnxlite::detail {

/// factor * step(x).
struct ScaledStep {
    EpilogueStep step;
    double factor = 0;  ///< 0 if nothing was found.
};

ONNXLITE_COLD constexpr bool replace_by_scaled_step(Rewriter& rewriter, ValueId x, const ScaledStep& found) {
    if (found.factor == 0 || !is_ordinary_number(found.factor) || !rewriter.has("onnxlite.Activations")) {
        return false;
    }
    Epilogue steps = one_step(found.step);
    if (!is_about(found.factor, 1)) {
        steps.push(scale_step(static_cast<float>(found.factor)));
    }
    return rewriter.replace(rewriter.out(), rewriter.add<Activations>({x}, steps));
}

/// The step that computes a value with one reader. Min after Max, in either order, is one clamp.
constexpr EpilogueMatch gate_behind(const Rewriter& rewriter, ValueId id) {
    EpilogueMatch outer = rewriter.readers(id) == 1 ? step_behind(rewriter, id) : EpilogueMatch();
    if (outer.steps.has_at(0, EpilogueOp::Clamp)) {
        const EpilogueMatch inner = step_behind(rewriter, outer.input);
        if (inner.steps.has_at(0, EpilogueOp::Clamp) && inner.steps.at(0).a <= inner.steps.at(0).b) {
            const float low = std::max(outer.steps.at(0).a, inner.steps.at(0).a);
            const float high = std::min(outer.steps.at(0).b, inner.steps.at(0).b);
            outer = {inner.input, one_step({EpilogueOp::Clamp, low, high})};
        }
    }
    return outer;
}

/// `outer` of a clamp of `slope x + offset`, as a multiple of a hard sigmoid.
ONNXLITE_COLD constexpr ScaledStep as_hard_sigmoid(const LinearTerm& outer, const EpilogueStep& clamp, double slope,
                                                   double offset) {
    const double low = clamp.a;
    const double high = clamp.b;
    if (!is_ordinary_number(low) || !is_ordinary_number(high) || high - low < 1e-3 || !is_ordinary_number(slope) ||
        !is_ordinary_number(offset) || !is_about(outer.shift, -outer.scale * low)) {
        return {};
    }
    const double height = high - low;
    return {{EpilogueOp::HardSigmoid, static_cast<float>(slope / height), static_cast<float>((offset - low) / height)},
            outer.scale * height};
}

/// x times `outer` of the gate, as a multiple of one step.
ONNXLITE_COLD constexpr ScaledStep gated_step(const Rewriter& rewriter, ValueId x, const LinearTerm& outer,
                                              const EpilogueMatch& gate) {
    const EpilogueStep& step = gate.steps.at(0);
    const EpilogueMatch softplus = step.op == EpilogueOp::Tanh ? step_behind(rewriter, gate.input) : EpilogueMatch();
    if (softplus.steps.has_at(0, EpilogueOp::Softplus) && softplus.input == x && outer.shift == 0) {
        return {{EpilogueOp::Mish}, outer.scale};
    }
    const CubicTerm inner = cubic_term_of(rewriter, gate.input, x);
    const double* c = inner.c;
    if (step.op == EpilogueOp::Sigmoid && inner.is_linear() && c[0] == 0 && outer.shift == 0) {
        return {{EpilogueOp::Silu, static_cast<float>(c[1])}, outer.scale};
    }
    if (step.op == EpilogueOp::HardSigmoid && gate.input == x && outer.shift == 0) {
        return {{EpilogueOp::HardSwish, step.a, step.b}, outer.scale};
    }
    if (step.op == EpilogueOp::Clamp && inner.is_linear()) {
        const ScaledStep found = as_hard_sigmoid(outer, step, c[1], c[0]);
        return {{EpilogueOp::HardSwish, found.step.a, found.step.b}, found.factor};
    }
    if (!inner.is_odd() || !is_about(outer.shift, outer.scale)) {
        return {};
    }
    if (step.op == EpilogueOp::Erf && c[3] == 0 && is_about(c[1], 0.70710678)) {
        return {{EpilogueOp::Gelu}, 2 * outer.scale};
    }
    const bool fits_tanh = is_about(c[1], 0.79788456) && is_about(c[3], 0.79788456 * 0.044715);
    return step.op == EpilogueOp::Tanh && fits_tanh ? ScaledStep{{EpilogueOp::GeluTanh}, 2 * outer.scale}
                                                    : ScaledStep();
}

/// The node multiplies `factor`, which is x or a multiple of it, by `other`.
ONNXLITE_NOINLINE constexpr bool recognize_gated_product(Rewriter& rewriter, ValueId factor, ValueId other) {
    const LinearTerm outer = linear_term_of(rewriter, other);
    const EpilogueMatch gate = gate_behind(rewriter, outer.base);
    LinearTerm x{factor};
    for (int i = 0; gate && i < most_peeled_nodes && x.shift == 0; ++i) {
        ScaledStep found = gated_step(rewriter, x.base, outer, gate);
        found.factor *= x.scale;
        if (found.factor != 0 || !x.peel(rewriter)) {
            return replace_by_scaled_step(rewriter, x.base, found);
        }
    }
    return false;
}

/// x / (1 + e^(-a x)).
constexpr bool recognize_silu_quotient(Rewriter& rewriter) {
    const LinearTerm divisor = linear_term_of(rewriter, rewriter.in(1));
    const EpilogueMatch power = gate_behind(rewriter, divisor.base);
    if (!power.steps.has_at(0, EpilogueOp::Exp) || divisor.scale != 1 || divisor.shift != 1) {
        return false;
    }
    const CubicTerm exponent = cubic_term_of(rewriter, power.input, rewriter.in(0));
    return exponent.is_linear() && exponent.c[0] == 0 &&
           replace_by_scaled_step(rewriter, rewriter.in(0),
                                  {{EpilogueOp::Silu, static_cast<float>(-exponent.c[1])}, 1});
}

/// The node ends a linear function of a clamp of a linear function, and its result runs from 0 to 1.
constexpr bool recognize_hard_sigmoid(Rewriter& rewriter, const LinearTerm& outer) {
    const EpilogueMatch gate = gate_behind(rewriter, outer.base);
    LinearTerm inner{gate.input};
    if (!gate.steps.has_at(0, EpilogueOp::Clamp) || (!inner.peel(rewriter) && outer.base == rewriter.out())) {
        return false;
    }
    // A scaling under the shift belongs to the function only if the clamp is already that of a hard sigmoid.
    LinearTerm further = inner;
    if (outer.base == rewriter.out() && further.peel(rewriter) && rewriter.readers(inner.base) == 1) {
        inner = further;
    }
    const ScaledStep found = as_hard_sigmoid(outer, gate.steps.at(0), inner.scale, inner.shift);
    const bool is_gentle = found.step.b >= 0 && found.step.b <= 1;  // A large offset would cancel differently.
    return is_gentle && is_about(found.factor, 1) && replace_by_scaled_step(rewriter, inner.base, found);
}

/// The product comes before its last factor, as in `x * clip(x + 3, 0, 6) / 6`.
constexpr bool recognize_last_factor(Rewriter& rewriter, const LinearTerm& term) {
    const Node* product = rewriter.sole_producer(term.base, "onnxlite.Activations");
    if (product == nullptr || term.shift != 0 || term.base == rewriter.out()) {
        return false;
    }
    const Epilogue& steps = product->spec_as<Epilogue>();
    return steps.count == 2 && steps.has_at(1, EpilogueOp::Affine) && steps.at(1).b == 0 &&
           replace_by_scaled_step(rewriter, product->inputs[0],
                                  {steps.at(0), static_cast<double>(steps.at(1).a) * term.scale});
}

ONNXLITE_COLD constexpr bool recognize_activations(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const bool scales = node.is("Mul") || node.is("Div");
    if (!(scales || node.is("Add") || node.is("Clip") || node.is("Min") || node.is("Max")) ||
        rewriter.input().type != DataType::Float) {
        return false;
    }
    if (match_epilogue(rewriter, node)) {
        const LinearTerm term = linear_term_of(rewriter, rewriter.out());
        return recognize_last_factor(rewriter, term) || recognize_hard_sigmoid(rewriter, term);
    }
    if (!node.is("Mul")) {
        return scales && recognize_silu_quotient(rewriter);
    }
    return recognize_gated_product(rewriter, rewriter.in(0), rewriter.in(1)) ||
           recognize_gated_product(rewriter, rewriter.in(1), rewriter.in(0));
}

}  // namespace onnxlite::detail
