// Softmax along the last axis, as a classifier ends. It spares the program the general one, which takes any axis.
#pragma once

#include "onnxlite/backends/cpu/reduce/softmax.hpp"
#include "onnxlite/backends/fixed/sizes.hpp"
#include "onnxlite/ops/norm/softmax.hpp"

namespace onnxlite::detail {

/// It has the name of ONNX's, which `StaticExecutor::operators` shows.
struct FixedSoftmax {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "Softmax",
        .inputs = "X:float",
        .outputs = "Y:float",
        .family = OpFamily::Activation,
    };

    static constexpr bool has_fixed_run = true;

    struct Params {
        int64_t rows = 0;
        int64_t size = 0;
    };

    static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input());
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        params = {shape.count() / shape.back(), shape.back()};
        context.allow_in_place();
        return true;
    }

    template <Params P, class Tag>
    ONNXLITE_ALWAYS_INLINE static void run_fixed(Tag tag, const FixedOperands& operands) {
        for (int64_t at = 0; at < P.rows * P.size; at += P.size) {
            softmax_row(tag, operands.input<float>() + at, operands.output<float>() + at, P.size);
        }
    }
};

ONNXLITE_COLD constexpr bool make_fixed_softmax(Rewriter& rewriter) {
    const TensorInfo& x = rewriter.input();
    int axis = 0;
    return rewriter.node().is("Softmax") && x.type == DataType::Float && x.ranked &&
           SoftmaxFamily::read_axis(rewriter, axis) && axis == x.rank() - 1 && is_small_graph(rewriter) &&
           rewriter.replace(rewriter.out(), rewriter.add("onnxlite.Softmax", {rewriter.in()}));
}

}  // namespace onnxlite::detail
