// What the element-wise operators of one tensor share.
#pragma once

#include "onnxlite/backends/cpu/elementwise/unary.hpp"
#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/shared/element_ranges.hpp"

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

/// Two numbers from the attributes, for an operator that has any.
struct UnaryParams {
    float a = 0;
    float b = 0;
};

/// Computes the elements of the output from `begin` up to `end`.
using UnaryLoop = void (*)(const void* params, const RunContext& context, int64_t begin, int64_t end);

ONNXLITE_NOINLINE inline void run_unary(const void* params, const RunContext& context, int64_t cost, UnaryLoop loop) {
    for_element_ranges(context, context.output_layout().count, cost,
                       [&](int64_t begin, int64_t end, int) { loop(params, context, begin, end); });
}

template <UnaryOp Op>
void unary_vector_loop(const void* params, const RunContext& context, int64_t begin, int64_t end) {
    const UnaryParams bounds = *static_cast<const UnaryParams*>(params);
    dispatch(context.isa(), [&](auto tag) {
        map_floats<Op>(tag, context.input<float>() + begin, context.output<float>() + begin, end - begin, bounds.a,
                       bounds.b);
    });
}

struct UnaryBase {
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

/// `Op::apply(x)` or `Op::apply(x, params)` gives an element. With `Op::vector_op`, floats take that kernel.
template <class Op>
struct UnaryOperator : UnaryBase {
    template <class T>
    static void run(const Params& params, const RunContext& context) {
        if constexpr (std::is_same_v<T, float> && requires { Op::vector_op; }) {
            run_unary(&params, context, 8, unary_vector_loop<Op::vector_op>);
        } else {
            run_unary(&params, context, 16, loop<T>);
        }
    }

private:
    template <class T>
    static auto element(T x, const Params& params) {
        if constexpr (requires { Op::apply(x); }) {
            return Op::apply(x);
        } else {
            return Op::apply(x, params);
        }
    }

    template <class T>
    static void loop(const void* erased, const RunContext& context, int64_t begin, int64_t end) {
        const Params params = *static_cast<const Params*>(erased);
        const T* in = context.input<T>();
        auto* out = context.output<decltype(element(T(), params))>();
        for (int64_t i = begin; i < end; ++i) {
            out[i] = element(in[i], params);
        }
    }
};

}  // namespace onnxlite::detail
