// Comparisons, and the operators on truth values and on bits.
#pragma once

#include "onnxlite/ops/binary/binary_operator.hpp"

namespace onnxlite::detail {

struct MatchingRows;

template <BinaryOp Op>
struct LogicOperator : BinaryOperator<Op> {
    using Kernels = TypeList<bool>;

    template <class, class>
    static void run(const CombineParams& params, const RunContext& context) {
        run_combine(params, context, combine_plainly<Op, uint8_t>);
    }
};

/// Signed types share the loops of unsigned ones.
template <BinaryOp Op>
struct BitwiseOperator : BinaryOperator<Op> {
    using Kernels = TypeList<int8_t, uint8_t, int32_t, int64_t, uint64_t>;

    template <class T, class>
    static void run(const CombineParams& params, const RunContext& context) {
        run_combine(params, context, combine_plainly<Op, std::make_unsigned_t<T>>);
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Equal : BinaryOperator<BinaryOp::Equal> {
    static constexpr Schema schema =
        commuting(binary_schema("Equal", 1, types::numbers | DataType::Bool | DataType::String, "C:bool"));

    using Kernels = TypeList<float, double, int32_t, int64_t, uint64_t, std::string_view>;
    using Companions = OpSet<Unsqueeze, MatchingRows>;
};

struct Less : BinaryOperator<BinaryOp::Less> {
    static constexpr Schema schema = binary_schema("Less", 1, types::numbers, "C:bool");
};

struct Greater : BinaryOperator<BinaryOp::Less, true> {
    static constexpr Schema schema = binary_schema("Greater", 1, types::numbers, "C:bool");
};

struct LessOrEqual : BinaryOperator<BinaryOp::LessOrEqual> {
    static constexpr Schema schema = binary_schema("LessOrEqual", 12, types::numbers, "C:bool");
};

struct GreaterOrEqual : BinaryOperator<BinaryOp::LessOrEqual, true> {
    static constexpr Schema schema = binary_schema("GreaterOrEqual", 12, types::numbers, "C:bool");
};

struct And : LogicOperator<BinaryOp::And> {
    static constexpr Schema schema = commuting(with_neutral(1, binary_schema("And", 1, DataType::Bool)));
};

struct Or : LogicOperator<BinaryOp::Or> {
    static constexpr Schema schema = commuting(with_neutral(0, binary_schema("Or", 1, DataType::Bool)));
};

struct Xor : LogicOperator<BinaryOp::Xor> {
    static constexpr Schema schema = commuting(with_neutral(0, binary_schema("Xor", 1, DataType::Bool)));
};

struct BitwiseAnd : BitwiseOperator<BinaryOp::And> {
    static constexpr Schema schema = commuting(binary_schema("BitwiseAnd", 18, types::integers));
};

struct BitwiseOr : BitwiseOperator<BinaryOp::Or> {
    static constexpr Schema schema = commuting(binary_schema("BitwiseOr", 18, types::integers));
};

struct BitwiseXor : BitwiseOperator<BinaryOp::Xor> {
    static constexpr Schema schema = commuting(binary_schema("BitwiseXor", 18, types::integers));
};

/// A shift by the type's width or more gives 0.
struct BitShift {
    static constexpr Schema schema{
        .name = "BitShift",
        .since = 11,
        .inputs = "X:T Y:T",
        .outputs = "Z:T",
        .attributes = "direction:string!",
        .types = {types::integers},
        .elementwise = true,
        .family = OpFamily::Arithmetic,
    };

    using Params = CombineParams;
    using Kernels = TypeList<int64_t, uint64_t>;

    static constexpr bool infer(InferContext& context) {
        const std::string_view direction = context.attributes().text("direction");
        if (direction != "LEFT" && direction != "RIGHT") {
            return context.invalid("its direction is ", Quoted{direction}, ", not LEFT or RIGHT");
        }
        return infer_binary(context, BinaryOp::ShiftLeft, false);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.is_variant = context.attributes().text("direction") == "RIGHT";
        return plan_binary(context, params, BinaryOp::ShiftLeft, false);
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        run_combine(
            params, context,
            params.is_variant ? combine_plainly<BinaryOp::ShiftRight, T> : combine_plainly<BinaryOp::ShiftLeft, T>);
    }
};

}  // namespace onnxlite::detail::builtin
