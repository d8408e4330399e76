// The base of operators that are steps of an epilogue, and so share its kernels.
#pragma once

#include "onnxlite/ops/unary/activation_steps.hpp"
#include "onnxlite/ops/unary/unary_operator.hpp"

namespace onnxlite::detail {

template <class Op>
struct StepOperator : UnaryBase {
    using Params = Epilogue;

    static constexpr bool plan(PlanContext& context, Params& params) {
        constexpr uint64_t kind = op_kind(Op::schema.domain, Op::schema.name);
        params = activation_steps(kind, node_of(context));
        context.allow_in_place();
        return true;
    }

    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        Loop::template apply_steps<T>(params, context);
    }
};

/// Any steps that read no residual.
struct Activations : StepOperator<Activations> {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "Activations",
        .inputs = "X:T",
        .outputs = "Y:T",

        .types = {DataType::Float},
        .elementwise = true,
    };

    using Spec = Epilogue;
    using Kernels = TypeList<float>;
};

}  // namespace onnxlite::detail
