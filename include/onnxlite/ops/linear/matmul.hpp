// MatMul.
#pragma once

#include "onnxlite/ops/linear/product.hpp"

namespace onnxlite::detail::builtin {

struct MatMul {
    static constexpr Schema schema{
        .name = "MatMul",
        .inputs = "A:T B:T",
        .outputs = "Y:T",
        .types = {product_types},
        .unaligned = 0b10,
        .family = OpFamily::Layer,
    };

    using Loops = ProductLoops;

    using Params = ProductPlan;

    static constexpr bool infer(InferContext& context) {
        return infer_matmul(context, context.input(0), context.input(1));
    }

    template <class Loop>
    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        params =
            plan_product<Loop>(context, context.input_shape(0), context.input_shape(1), context.output_shape(), false);
        return true;
    }

    template <class Kernel, class Loop>
    static void run(const Params& params, const RunContext& context) {
        using T = ProductElement<Kernel>;
        const ProductOperands<T> operands{context.input<T>(0), context.unaligned_input<T>(1), context.output<T>()};
        run_product<Kernel, Loop>(params, operands, context);
    }
};

}  // namespace onnxlite::detail::builtin
