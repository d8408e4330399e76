// SwiGLU and GeGLU: an activation of one tensor, times another.
#pragma once

#include "onnxlite/ops/shared/common_float.hpp"
#include "onnxlite/ops/shared/expect_shape.hpp"

namespace onnxlite::detail {

struct GatedActivation {
    static constexpr Schema schema_for(std::string_view name, int since, std::string_view attributes) {
        return {
            .name = name,
            .since = since,
            .inputs = "A:T B:T",
            .outputs = "Y:T",
            .attributes = attributes,
            .types = {types::floats},
            .family = OpFamily::Activation,
        };
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        TensorInfo& output = context.output();
        output.set_shape_like(context.input());
        const Dims& other = context.input(1).dims;
        for (int axis = 0; other.size() == output.rank() && axis < other.size(); ++axis) {
            output.dims[axis] = other[axis].is_known() && other[axis] != 1 ? other[axis] : output.dims[axis];
        }
        return expect_input_shape(context, 1, "B", context.input().dims);
    }

    /// The gate has the node's attributes.
    ONNXLITE_COLD static constexpr bool expand_with(Rewriter& rewriter, OpName gate) {
        if (compute_in_common_float(rewriter)) {
            return true;
        }
        const ValueId opened = rewriter.add(gate, {rewriter.in(0)}, rewriter.attributes());
        return rewriter.replace(rewriter.out(), rewriter.add("Mul", {opened, rewriter.in(1)}));
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Cast;
struct Gelu;
struct Mul;
struct Swish;

struct SwiGLU : GatedActivation {
    static constexpr Schema schema = schema_for("SwiGLU", 28, "alpha:float");

    using Companions = OpSet<Cast, Mul, Swish>;

    static constexpr bool expand(Rewriter& rewriter) { return expand_with(rewriter, "Swish"); }
};

struct GeGLU : GatedActivation {
    static constexpr Schema schema = schema_for("GeGLU", 29, "approximate:string");

    using Companions = OpSet<Cast, Gelu, Mul>;

    static constexpr bool expand(Rewriter& rewriter) { return expand_with(rewriter, "Gelu"); }
};

}  // namespace onnxlite::detail::builtin
