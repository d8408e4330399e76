// What the operators of two inputs share: broadcasting, old and new, and the way from a node to its loop.
#pragma once

#include "onnxlite/ops/binary/carried.hpp"
#include "onnxlite/ops/binary/walk.hpp"

namespace onnxlite::detail::builtin {
struct Cast;
struct Unsqueeze;
}  // namespace onnxlite::detail::builtin

namespace onnxlite::detail {

struct Activations;

/// Before opset 7 the second input could line up with any `axis` of the first. Returns the number of axes that then
/// follow it, which is negative if it does not fit.
ONNXLITE_COLD constexpr int64_t legacy_padding(const NodeContext& context, BinaryOp op) {
    if (context.version() >= 7 || !context.input(0).ranked || !context.input(1).ranked) {
        return 0;
    }
    const int rank = context.input(0).rank();
    const int spare = rank - context.input(1).rank();
    if (op == BinaryOp::PRelu) {
        const bool is_per_channel = context.input(1).rank() == 1 && rank > 2;
        return is_per_channel && !differ(context.input(0).dims[1], context.input(1).dims[0]) ? rank - 2 : 0;
    }
    const Attribute* axis = context.attributes().find("axis");
    if (axis == nullptr || !context.attributes().flag("broadcast") || context.input(1).count() == 1) {
        return 0;
    }
    return axis->i < -rank ? -1 : spare - (axis->i < 0 ? axis->i + rank : axis->i);
}

/// `swaps` says that `op` takes the inputs in the opposite order.
ONNXLITE_COLD constexpr bool infer_binary(InferContext& context, BinaryOp op, bool swaps) {
    const TensorInfo& a = context.input(swaps ? 1 : 0);
    const TensorInfo& b = context.input(swaps ? 0 : 1);
    const int64_t padding = legacy_padding(context, op);
    Dims second = context.input(1).dims;
    if (padding < 0) {
        return context.fail("the shape ", second, " does not fit ", context.input(0).dims, " at axis ",
                            context.attributes().integer("axis"));
    }
    second.resize(second.size() + padding, 1);
    TensorInfo& output = context.output();
    output.set_shape_like(context.input(0));
    if (!broadcast_into(context, output.dims, second)) {
        return false;
    }
    if (a.has_values && b.has_values && a.type == b.type && padding == 0 && output.carry_values()) {
        for (size_t i = 0; i < output.values.size(); ++i) {
            output.values[i] = combine_carried(op, a.type, carried_at(a, output, i), carried_at(b, output, i));
        }
    }
    return true;
}

/// Rewrites the old broadcasting as the new, so that no rule has to know of it.
ONNXLITE_COLD constexpr bool expand_legacy_broadcast(Rewriter& rewriter, BinaryOp op) {
    const int64_t padding = legacy_padding(rewriter, op);
    if (padding <= 0 || !rewriter.has("Unsqueeze")) {
        return false;
    }
    Shape axes;
    while (axes.size() < padding) {
        axes.push_back(rewriter.input(1).rank() + axes.size());
    }
    const ValueId second = rewriter.add("Unsqueeze", {rewriter.in(1), rewriter.ints(axes)});
    return rewriter.replace(rewriter.out(), rewriter.add({"", rewriter.node().op_type}, {rewriter.in(0), second}));
}

ONNXLITE_COLD constexpr bool plan_binary(PlanContext& context, CombineParams& params, BinaryOp op, bool swaps) {
    params.order[0] = swaps ? 1 : 0;
    params.order[1] = swaps ? 0 : 1;
    Shape shapes[2] = {context.input_shape(params.order[0]), context.input_shape(params.order[1])};
    Shape& second = shapes[swaps ? 0 : 1];
    second.resize(second.rank() + legacy_padding(context, op), 1);
    plan_combine(context, params, shapes);
    return true;
}

/// Narrower types are widened to these.
using WideNumbers = TypeList<float, double, int32_t, int64_t, uint64_t>;

template <BinaryOp Op, bool Swaps = false>
struct BinaryOperator {
    using Loops = BinaryLoops;
    using Params = CombineParams;
    using Kernels = WideNumbers;
    using Companions =
        std::conditional_t<(Op <= BinaryOp::PRelu), OpSet<ops::Unsqueeze, Activations>, OpSet<ops::Unsqueeze>>;

    static constexpr bool infer(InferContext& context) { return infer_binary(context, Op, Swaps); }
    static constexpr bool expand(Rewriter& rewriter) { return expand_legacy_broadcast(rewriter, Op); }
    static constexpr bool plan(PlanContext& context, Params& params) { return plan_binary(context, params, Op, Swaps); }

    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        run_combine(params, context, Loop::template combiner<Op, T>());
    }
};

constexpr Schema binary_schema(std::string_view name, int since, TypeSet allowed, std::string_view outputs = "C:T") {
    return {.name = name,
            .since = since,
            .inputs = "A:T B:T",
            .outputs = outputs,
            .attributes = since < 7 ? "axis:int@-6 broadcast:int@-6" : "",
            .types = {allowed},
            .elementwise = true,
            .family = OpFamily::Arithmetic};
}

constexpr Schema commuting(Schema schema) {
    schema.commutative = true;
    return schema;
}

constexpr Schema with_neutral(int8_t number, Schema schema) {
    schema.neutral = number;
    return schema;
}

}  // namespace onnxlite::detail
