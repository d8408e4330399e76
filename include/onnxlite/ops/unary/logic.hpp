// Not, BitwiseNot, IsNaN and IsInf.
#pragma once

#include "onnxlite/ops/unary/carried.hpp"
#include "onnxlite/ops/unary/unary_operator.hpp"

namespace onnxlite::detail::builtin {

struct Not : UnaryOperator<Not> {
    static constexpr Schema schema = unary_schema("Not", 1, {}, DataType::Bool);

    using Kernels = TypeList<bool>;

    static constexpr bool infer(InferContext& context) { return infer_unary(context, carried_not); }
    static bool apply(bool x) { return !x; }
};

struct BitwiseNot : UnaryOperator<BitwiseNot> {
    static constexpr Schema schema = unary_schema("BitwiseNot", 18, {}, types::integers);

    using Kernels = TypeList<int32_t, int64_t, uint64_t>;

    static auto apply(auto x) { return ~x; }
};

struct IsNaN : UnaryOperator<IsNaN> {
    static constexpr Schema schema = unary_schema("IsNaN", 9, {}, types::floats | types::tiny_floats, "Y:bool");

    static bool apply(auto x) { return std::isnan(x); }
};

struct IsInf : UnaryOperator<IsInf> {
    static constexpr Schema schema = unary_schema("IsInf", 10, "detect_negative:int detect_positive:int",
                                                  types::floats | types::tiny_floats, "Y:bool");

    /// The parameters are the two numbers to look for. NaN equals nothing.
    static constexpr bool plan(PlanContext& context, Params& params) {
        constexpr float nothing = std::numeric_limits<float>::quiet_NaN();
        params.a = context.attributes().flag("detect_negative", true) ? -float_infinity : nothing;
        params.b = context.attributes().flag("detect_positive", true) ? float_infinity : nothing;
        return true;
    }

    template <class T>
    static bool apply(T x, const Params& params) {
        return x == static_cast<T>(params.a) || x == static_cast<T>(params.b);
    }
};

}  // namespace onnxlite::detail::builtin
