// What the element-wise operators of one tensor share.
#pragma once

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/unary/loops.hpp"

namespace onnxlite::detail::builtin {
struct Cast;
}  // namespace onnxlite::detail::builtin

namespace onnxlite::detail {

constexpr Schema unary_schema(std::string_view name, int since, std::string_view attributes = {},
                              TypeSet allowed = types::floats, std::string_view outputs = "Y:T") {
    return {.name = name,
            .since = since,
            .inputs = "X:T",
            .outputs = outputs,
            .attributes = attributes,
            .types = {allowed},
            .elementwise = true,
            .family = OpFamily::Arithmetic};
}

constexpr Schema activation_schema(std::string_view name, int since, std::string_view attributes = {},
                                   TypeSet allowed = types::floats) {
    Schema schema = unary_schema(name, since, attributes, allowed);
    schema.family = OpFamily::Activation;
    return schema;
}

/// An operator on one element that inference carries, which may be a symbol or unknown.
using CarriedFunction = Dim (*)(DataType type, Dim value);

ONNXLITE_COLD constexpr bool infer_unary(InferContext& context, CarriedFunction function) {
    const TensorInfo& input = context.input();
    TensorInfo& output = context.output();
    output.set_shape_like(input);
    if (input.has_values && output.carry_values()) {
        for (size_t i = 0; i < output.values.size(); ++i) {
            const bool is_opaque = is_real(input.type) && !input.values[i].is_known();
            output.values[i] = is_opaque ? Dim::unknown() : function(input.type, input.values[i]);
        }
    }
    return true;
}

/// For a function of reals that the specification also allows on integers.
constexpr bool expand_through_double(Rewriter& rewriter) {
    const DataType type = rewriter.input().type;
    if (is_real(type)) {
        return false;
    }
    Vector<ValueId> inputs = rewriter.node().inputs;
    inputs[0] = rewriter.cast(inputs[0], DataType::Double);
    const ValueId result = rewriter.add_like(rewriter.node(), inputs, rewriter.attributes())[0];
    return rewriter.replace(rewriter.out(), rewriter.cast(result, type));
}

struct UnaryBase {
    using Loops = UnaryLoops;
    using Params = UnaryParams;
    using Kernels = TypeList<float, double>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params&) {
        context.allow_in_place();
        return true;
    }
};

/// `Op::apply(x)` or `Op::apply(x, params)` gives an element.
template <class Op>
struct UnaryOperator : UnaryBase {
    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        Loop::template apply<Op, T>(params, context);
    }
};

}  // namespace onnxlite::detail
