// Exponentials, logarithms and trigonometry.
#pragma once

#include "onnxlite/ops/unary/step_operator.hpp"

namespace onnxlite::detail::builtin {

struct Exp : StepOperator<Exp> {
    static constexpr Schema schema = unary_schema("Exp", 1);
};

struct Log : StepOperator<Log> {
    static constexpr Schema schema = unary_schema("Log", 1);
};

struct Expm1 : UnaryOperator<Expm1> {
    static constexpr Schema schema = unary_schema("Expm1", 29);

    static auto apply(auto x) { return std::expm1(x); }
};

struct Log1p : UnaryOperator<Log1p> {
    static constexpr Schema schema = unary_schema("Log1p", 29);

    static auto apply(auto x) { return std::log1p(x); }
};

struct Tanh : StepOperator<Tanh> {
    static constexpr Schema schema = activation_schema("Tanh", 1);
};

struct Erf : StepOperator<Erf> {
    static constexpr Schema schema = activation_schema("Erf", 9, {}, types::numbers);

    using Companions = OpSet<Cast>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) { return expand_through_double(rewriter); }
};

struct Sin : UnaryOperator<Sin> {
    static constexpr Schema schema = unary_schema("Sin", 7);

    static auto apply(auto x) { return std::sin(x); }
};

struct Cos : UnaryOperator<Cos> {
    static constexpr Schema schema = unary_schema("Cos", 7);

    static auto apply(auto x) { return std::cos(x); }
};

struct Tan : UnaryOperator<Tan> {
    static constexpr Schema schema = unary_schema("Tan", 7);

    static auto apply(auto x) { return std::tan(x); }
};

struct Asin : UnaryOperator<Asin> {
    static constexpr Schema schema = unary_schema("Asin", 7);

    static auto apply(auto x) { return std::asin(x); }
};

struct Acos : UnaryOperator<Acos> {
    static constexpr Schema schema = unary_schema("Acos", 7);

    static auto apply(auto x) { return std::acos(x); }
};

struct Atan : UnaryOperator<Atan> {
    static constexpr Schema schema = unary_schema("Atan", 7);

    static auto apply(auto x) { return std::atan(x); }
};

struct Sinh : UnaryOperator<Sinh> {
    static constexpr Schema schema = unary_schema("Sinh", 9);

    static auto apply(auto x) { return std::sinh(x); }
};

struct Cosh : UnaryOperator<Cosh> {
    static constexpr Schema schema = unary_schema("Cosh", 9);

    static auto apply(auto x) { return std::cosh(x); }
};

struct Asinh : UnaryOperator<Asinh> {
    static constexpr Schema schema = unary_schema("Asinh", 9);

    static auto apply(auto x) { return std::asinh(x); }
};

struct Acosh : UnaryOperator<Acosh> {
    static constexpr Schema schema = unary_schema("Acosh", 9);

    static auto apply(auto x) { return std::acosh(x); }
};

struct Atanh : UnaryOperator<Atanh> {
    static constexpr Schema schema = unary_schema("Atanh", 9);

    static auto apply(auto x) { return std::atanh(x); }
};

}  // namespace onnxlite::detail::builtin
