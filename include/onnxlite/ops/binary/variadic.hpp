// Min, Max, Sum and Mean: any number of inputs, taken two at a time.
#pragma once

#include "onnxlite/ops/binary/arithmetic.hpp"

namespace onnxlite::detail {

constexpr Schema variadic_schema(std::string_view name, TypeSet allowed) {
    return {.name = name,
            .inputs = "data:T*",
            .outputs = "result:T",
            .types = {allowed},
            .elementwise = true,
            .family = OpFamily::Arithmetic};
}

ONNXLITE_COLD constexpr bool infer_variadic(InferContext& context) {
    if (context.input_count() == 0) {
        return context.invalid("it has no input");
    }
    context.output().set_rank(0);
    for (int i = 0; i < context.input_count(); ++i) {
        if (!broadcast_into(context, context.output().dims, context.input(i).dims)) {
            return false;
        }
    }
    return true;
}

ONNXLITE_NOINLINE constexpr ValueId combine_in_pairs(Rewriter& rewriter, OpName name) {
    ValueId result = rewriter.in(0);
    for (int i = 1; i < rewriter.input_count(); ++i) {
        result = rewriter.add(name, {result, rewriter.in(i)});
    }
    return result;
}

template <BinaryOp Op>
struct ExtremeOperator : BinaryOperator<Op> {
    static constexpr bool infer(InferContext& context) {
        return context.input_count() == 2 ? infer_binary(context, Op, false) : infer_variadic(context);
    }

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        return rewriter.input_count() != 2 &&
               rewriter.replace(rewriter.out(), combine_in_pairs(rewriter, {"", rewriter.node().op_type}));
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Min : ExtremeOperator<BinaryOp::Min> {
    static constexpr Schema schema = variadic_schema("Min", types::numbers);
};

struct Max : ExtremeOperator<BinaryOp::Max> {
    static constexpr Schema schema = variadic_schema("Max", types::numbers);
};

struct Sum {
    static constexpr Schema schema = variadic_schema("Sum", types::numbers);

    using Companions = OpSet<Add>;

    static constexpr bool infer(InferContext& context) { return infer_variadic(context); }

    static constexpr bool expand(Rewriter& rewriter) {
        return rewriter.replace(rewriter.out(), combine_in_pairs(rewriter, "Add"));
    }
};

struct Mean {
    static constexpr Schema schema = variadic_schema("Mean", types::floats);

    using Companions = OpSet<Add, Div>;

    static constexpr bool infer(InferContext& context) { return infer_variadic(context); }

    static constexpr bool expand(Rewriter& rewriter) {
        const ValueId sum = combine_in_pairs(rewriter, "Add");
        const ValueId count = rewriter.number(rewriter.input().type, rewriter.input_count());
        return rewriter.replace(rewriter.out(), rewriter.add("Div", {sum, count}));
    }
};

}  // namespace onnxlite::detail::builtin
