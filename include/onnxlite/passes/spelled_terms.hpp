// Reads what a few nodes of float arithmetic compute, however an exporter has ordered and grouped them.
#pragma once

#include "onnxlite/passes/epilogue_steps.hpp"

namespace onnxlite::detail {

/// Exporters round their constants to about six digits.
constexpr bool is_about(double number, double wanted) {
    const double margin = 1e-5 * (wanted < 0 ? -wanted : wanted);
    return number >= wanted - margin && number <= wanted + margin;
}

/// Activations have no other constants, and arithmetic on these cannot overflow.
constexpr bool is_ordinary_number(double number) {
    return number > -1e6 && number < 1e6;
}

/// The single step that computes a value, if there is one.
constexpr EpilogueMatch step_behind(const Rewriter& rewriter, ValueId id) {
    const Node* node = rewriter.producer(id);
    const EpilogueMatch match = node != nullptr ? match_epilogue(rewriter, *node) : EpilogueMatch();
    return match.steps.count == 1 ? match : EpilogueMatch();
}

/// scale * base + shift.
struct LinearTerm {
    ValueId base = none;
    double scale = 1;
    double shift = 0;

    /// Looks through one more node, if that scales or shifts.
    ONNXLITE_NOINLINE constexpr bool peel(const Rewriter& rewriter) {
        const EpilogueMatch match = step_behind(rewriter, base);
        const double a = match.steps.at(0).a;
        const double b = match.steps.at(0).b;
        const bool divides = match.steps.has_at(0, EpilogueOp::Divide);
        const bool is_ordinary = is_ordinary_number(a) && is_ordinary_number(b) && (a > 1e-6 || a < -1e-6);
        if (!is_ordinary || !(divides || match.steps.has_at(0, EpilogueOp::Affine))) {
            return false;
        }
        base = match.input;
        shift += scale * b;
        scale = divides ? scale / a : scale * a;
        return true;
    }
};

/// Bounds the search, so that the pass stays linear.
inline constexpr int most_peeled_nodes = 3;

constexpr LinearTerm linear_term_of(const Rewriter& rewriter, ValueId id) {
    LinearTerm term{id};
    for (int i = 0; i < most_peeled_nodes && term.peel(rewriter); ++i) {
    }
    return term;
}

/// c[0] + c[1] x + c[2] x^2 + c[3] x^3.
struct CubicTerm {
    double c[4] = {};
    bool is_valid = true;

    constexpr bool is_linear() const { return is_valid && c[2] == 0 && c[3] == 0; }
    constexpr bool is_odd() const { return is_valid && c[0] == 0 && c[2] == 0; }

    constexpr CubicTerm plus(const CubicTerm& other, double sign) const {
        CubicTerm sum{.is_valid = is_valid && other.is_valid};
        for (int i = 0; i < 4; ++i) {
            sum.c[i] = c[i] + sign * other.c[i];
        }
        return sum;
    }

    ONNXLITE_COLD constexpr CubicTerm times(const CubicTerm& other) const {
        CubicTerm product{.is_valid = is_valid && other.is_valid};
        for (int i = 0; i < 4 && product.is_valid; ++i) {
            for (int j = 0; j < 4 && c[i] != 0; ++j) {
                const double term = c[i] * other.c[j];
                product.is_valid = product.is_valid && (i + j < 4 ? is_ordinary_number(term) : term == 0);
                product.c[(i + j) % 4] += term;
            }
        }
        return product;
    }
};

/// The value as a polynomial in `x`, looking through at most `depth` nodes in a row.
ONNXLITE_COLD constexpr CubicTerm cubic_term_of(const Rewriter& rewriter, ValueId id, ValueId x, int depth = 6) {
    constexpr CubicTerm invalid{.is_valid = false};
    if (id == x) {
        return {{0, 1}};
    }
    if (const std::optional<float> number = known_float(rewriter, id)) {
        const bool fits = is_ordinary_number(*number) && rewriter.info(id).rank() <= rewriter.info(x).rank();
        return fits ? CubicTerm{{*number}} : invalid;
    }
    const Node* node = rewriter.producer(id);
    const bool is_sum = node != nullptr && (node->is("Add") || node->is("Sub"));
    if (depth == 0 || node == nullptr ||
        !(is_sum || node->is("Mul") || node->is("Div") || node->is("Pow") || node->is("Neg"))) {
        return invalid;
    }
    const CubicTerm a = cubic_term_of(rewriter, node->inputs[0], x, depth - 1);
    if (!a.is_valid || node->is("Neg")) {
        return CubicTerm().plus(a, -1);
    }
    const CubicTerm b = cubic_term_of(rewriter, node->inputs[1], x, depth - 1);
    if (is_sum || node->is("Mul")) {
        return is_sum ? a.plus(b, node->is("Add") ? 1 : -1) : a.times(b);
    }
    if (!b.is_linear() || b.c[1] != 0 || b.c[0] < 1e-6) {
        return invalid;
    }
    if (node->is("Div")) {
        return a.times({{1 / b.c[0]}});
    }
    return b.c[0] == 2 ? a.times(a) : b.c[0] == 3 ? a.times(a).times(a) : invalid;
}

}  // namespace onnxlite::detail
