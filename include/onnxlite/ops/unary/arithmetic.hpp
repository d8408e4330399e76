// Signs, rounding, roots and reciprocals: the functions that also appear in shape arithmetic.
#pragma once

#include "onnxlite/ops/unary/carried.hpp"
#include "onnxlite/ops/unary/step_operator.hpp"

namespace onnxlite::detail::builtin {

struct Neg : StepOperator<Neg> {
    static constexpr Schema schema = unary_schema("Neg", 1, {}, types::floats | types::signed_integers);

    using Kernels = TypeList<float, double, int32_t, int64_t>;

    static constexpr bool infer(InferContext& context) { return infer_unary(context, carried_neg); }
};

struct Abs : StepOperator<Abs> {
    static constexpr Schema schema = unary_schema("Abs", 1, {}, types::numbers);

    using Kernels = TypeList<float, double, int32_t, int64_t>;

    static constexpr bool infer(InferContext& context) { return infer_unary(context, carried_abs); }

    static constexpr bool expand(Rewriter& rewriter) {
        return types::unsigned_integers.contains(rewriter.input().type) &&
               rewriter.replace(rewriter.out(), rewriter.in());
    }
};

struct Sign : UnaryOperator<Sign> {
    static constexpr Schema schema = unary_schema("Sign", 9, {}, types::numbers);

    using Kernels = TypeList<float, double, int64_t, uint64_t>;

    static constexpr bool infer(InferContext& context) { return infer_unary(context, carried_sign); }

    /// Keeps NaN.
    template <class T>
    static T apply(T x) {
        return x == x ? static_cast<T>((T{0} < x) - (x < T{0})) : x;  // NOLINT(misc-redundant-expression): NaN
    }
};

struct Sqrt : StepOperator<Sqrt> {
    static constexpr Schema schema = unary_schema("Sqrt", 1);

    static constexpr bool infer(InferContext& context) { return infer_unary(context, carried_sqrt); }
};

struct Reciprocal : StepOperator<Reciprocal> {
    static constexpr Schema schema = unary_schema("Reciprocal", 1);

    static constexpr bool infer(InferContext& context) { return infer_unary(context, carried_reciprocal); }
};

struct Floor : UnaryOperator<Floor> {
    static constexpr Schema schema = unary_schema("Floor", 1);

    static constexpr bool infer(InferContext& context) { return infer_unary(context, carried_floor); }

    static auto apply(auto x) { return std::floor(x); }
};

struct Ceil : UnaryOperator<Ceil> {
    static constexpr Schema schema = unary_schema("Ceil", 1);

    static constexpr bool infer(InferContext& context) { return infer_unary(context, carried_ceil); }

    static auto apply(auto x) { return std::ceil(x); }
};

struct Round : UnaryOperator<Round> {
    static constexpr Schema schema = unary_schema("Round", 11);

    static constexpr bool infer(InferContext& context) { return infer_unary(context, carried_round); }

    static auto apply(auto x) { return std::nearbyint(x); }
};

}  // namespace onnxlite::detail::builtin
