// Add, Sub, Mul, Div, Mod, Pow and PRelu. Integers wrap around, and dividing one by zero is an error.
#pragma once

#include "onnxlite/ops/binary/binary_operator.hpp"

namespace onnxlite::detail {

template <class T>
bool check_divisors(const RunContext& context) {
    if constexpr (std::integral<T>) {
        const T* divisors = context.input<T>(1);
        for (int64_t i = 0; i < context.input_layout(1).count; ++i) {
            if (divisors[i] == 0) {
                return context.fail("integer division by zero, at element ", i, " of the divisor");
            }
        }
    }
    return true;
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Add : BinaryOperator<BinaryOp::Add> {
    static constexpr Schema schema = commuting(with_neutral(0, binary_schema("Add", 1, types::numbers)));
};

struct Sub : BinaryOperator<BinaryOp::Sub> {
    static constexpr Schema schema = with_neutral(0, binary_schema("Sub", 1, types::numbers));
};

struct Mul : BinaryOperator<BinaryOp::Mul> {
    static constexpr Schema schema = commuting(with_neutral(1, binary_schema("Mul", 1, types::numbers)));
};

struct Div : BinaryOperator<BinaryOp::Div> {
    static constexpr Schema schema = with_neutral(1, binary_schema("Div", 1, types::numbers));

    template <class T, class Loop>
    static bool run(const Params& params, const RunContext& context) {
        if (!check_divisors<T>(context)) {
            return false;
        }
        run_combine(params, context, Loop::template combiner<BinaryOp::Div, T>());
        return true;
    }
};

/// Both forms take every type.
struct Mod {
    static constexpr Schema schema{
        .name = "Mod",
        .since = 10,
        .inputs = "A:T B:T",
        .outputs = "C:T",
        .attributes = "fmod:int",
        .types = {types::numbers},
        .elementwise = true,
        .family = OpFamily::Arithmetic,
    };

    using Params = CombineParams;
    using Kernels = TypeList<float, double, int64_t, uint64_t>;

    static constexpr bool infer(InferContext& context) {
        return infer_binary(context, context.attributes().flag("fmod") ? BinaryOp::Fmod : BinaryOp::Mod, false);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.is_variant = context.attributes().flag("fmod");
        params.cost = 64;
        return plan_binary(context, params, BinaryOp::Mod, false);
    }

    template <class T>
    static bool run(const Params& params, const RunContext& context) {
        if (!check_divisors<T>(context)) {
            return false;
        }
        run_combine(params, context,
                    params.is_variant ? combine_plainly<BinaryOp::Fmod, T> : combine_plainly<BinaryOp::Mod, T>);
        return true;
    }
};

struct Pow : BinaryOperator<BinaryOp::Pow> {
    static constexpr Schema schema{
        .name = "Pow",
        .inputs = "X:T Y:U",
        .outputs = "Z:T",
        .attributes = "axis:int@-6 broadcast:int@-6",
        .types = {types::floats | types::indices, types::numbers},
        .elementwise = true,
        .neutral = 1,
        .family = OpFamily::Arithmetic,
    };

    using Kernels = TypeList<float, double, int64_t>;
    using Companions = OpSet<Cast, Unsqueeze>;

    /// Rounding an exponent can make it even or whole, which decides the sign of a negative base's power.
    static constexpr bool fits_float(const TensorInfo& exponent) {
        if (exponent.type == DataType::Float || element_size(exponent.type) < 4) {
            return true;
        }
        bool fits = exponent.is_known();
        for (const Dim value : exponent.values) {
            const double number = !fits                    ? 0
                                  : is_real(exponent.type) ? value.real()
                                                           : static_cast<double>(value.value());
            fits = fits && number >= -0x1p24 && number <= 0x1p24 &&
                   static_cast<double>(static_cast<float>(number)) == number;
        }
        return fits;
    }

    /// Gives both inputs one type. A base that has no kernel is widened first, and comes here again.
    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const DataType base = rewriter.input(0).type;
        const DataType exponent = rewriter.input(1).type;
        if (base == exponent || rewriter.node().op->kernel_for(base) == none) {
            return expand_legacy_broadcast(rewriter, BinaryOp::Pow);
        }
        const bool is_lossless = is_real(base) ? fits_float(rewriter.input(1)) : !is_real(exponent);
        const DataType common = is_lossless ? base : DataType::Double;
        const Vector<ValueId> inputs{rewriter.cast(rewriter.in(0), common), rewriter.cast(rewriter.in(1), common)};
        const ValueId power = rewriter.add_like(rewriter.node(), inputs, rewriter.attributes())[0];
        return rewriter.replace(rewriter.out(), rewriter.cast(power, base));
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.cost = 32;
        return plan_binary(context, params, BinaryOp::Pow, false);
    }

    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        if constexpr (std::is_same_v<T, float>) {
            if (context.input_layout(1).count == 1 && *context.input<float>(1) == 2) {
                return run_combine(params, context, square_block<Loop>);
            }
        }
        run_combine(params, context, Loop::template combiner<BinaryOp::Pow, T>());
    }

private:
    template <class Loop>
    static void square_block(Isa isa, const CombineBlock& block) {
        Loop::template combiner<BinaryOp::Mul, float>()(
            isa, {{block.in[0], block.in[0], {}}, block.out, block.rows, block.columns});
    }
};

struct PRelu : BinaryOperator<BinaryOp::PRelu> {
    static constexpr Schema schema{
        .name = "PRelu",
        .inputs = "X:T slope:T",
        .outputs = "Y:T",
        .types = {types::floats | types::indices | DataType::UInt32 | DataType::UInt64},
        .elementwise = true,
        .family = OpFamily::Activation,
    };

    using Kernels = TypeList<float, double, int64_t, uint64_t>;
};

}  // namespace onnxlite::detail::builtin
