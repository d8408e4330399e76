// The Reduce operators. Max and Min keep NaN; integers wrap around, and their mean rounds towards zero.
#pragma once

#include "onnxlite/ops/reduce/fold.hpp"

namespace onnxlite::detail::builtin {
struct Abs;
struct Cast;
struct Log;
struct Sqrt;
}  // namespace onnxlite::detail::builtin

namespace onnxlite::detail {

struct FusedNormalization;

constexpr Schema reduce_schema(std::string_view name, TypeSet allowed = types::numbers) {
    return {.name = name,
            .inputs = "data:T axes:int64?",
            .outputs = "reduced:T",
            .attributes = name == "ReduceSum" ? "axes:ints@-12 keepdims:int noop_with_empty_axes:int@13-"
                                              : "axes:ints@-17 keepdims:int noop_with_empty_axes:int@18-",
            .types = {allowed},
            .reduces = true,
            .family = OpFamily::Pooling};
}

/// A bit for each axis that the node folds. Its axes must be known. One that is listed twice counts once.
ONNXLITE_COLD constexpr bool reduced_axes(const NodeContext& context, uint32_t& axes) {
    const IntList listed = context.int_list(1, "axes");
    axes = listed.size() == 0 && !context.attributes().flag("noop_with_empty_axes") ? ~uint32_t{0} : 0;
    for (int64_t i = 0; i < listed.size(); ++i) {
        int axis = 0;
        if (!context.resolve_axis(listed[i].value(), context.input().rank(), axis)) {
            return false;
        }
        axes |= uint32_t{1} << axis;
    }
    return true;
}

/// Shape arithmetic reduces a list of integers to one.
constexpr Dim fold_carried(FoldOp op, const Vector<Dim>& values) {
    Dim total = values[0];
    for (size_t i = 1; i < values.size(); ++i) {
        if (op == FoldOp::Sum || op == FoldOp::Prod) {
            total = op == FoldOp::Sum ? total + values[i] : total * values[i];
        } else if (differ(total, values[i])) {
            total = (values[i].value() > total.value()) == (op == FoldOp::Max) ? values[i] : total;
        } else if (total != values[i]) {
            return Dim::unknown();
        }
    }
    return total;
}

/// `carried` is what to do with elements that inference knows, if anything.
ONNXLITE_COLD constexpr bool infer_reduce(InferContext& context, std::optional<FoldOp> carried = {}) {
    const TensorInfo& input = context.input();
    TensorInfo& output = context.output();
    const bool keeps = context.attributes().flag("keepdims", true);
    if (!context.int_list(1, "axes").is_known()) {
        if (keeps) {
            output.set_rank(input.rank());
        }
        return true;
    }
    uint32_t axes = 0;
    if (!reduced_axes(context, axes)) {
        return false;
    }
    output.set_rank(0);
    for (int axis = 0; axis < input.rank(); ++axis) {
        const bool is_folded = (axes >> axis & 1) != 0;
        if (keeps || !is_folded) {
            output.dims.push_back(is_folded ? Dim(1) : input.dims[axis]);
        }
    }
    if (carried && !input.values.empty() && !is_real(input.type) && output.count() == 1 && output.carry_values()) {
        output.values[0] = fold_carried(*carried, input.values);
    }
    return true;
}

ONNXLITE_NOINLINE constexpr bool plan_reduce(PlanContext& context, FoldParams& params) {
    uint32_t axes = 0;
    if (!context.int_list(1, "axes").is_known()) {
        return context.defer();
    }
    if (!reduced_axes(context, axes)) {
        return false;
    }
    plan_folds(context, params, axes);
    return true;
}

/// Replaces the node by `function(reduction(data))`, computed in float or double.
ONNXLITE_COLD constexpr bool reduce_as_reals(Rewriter& rewriter, OpName reduction, std::optional<OpName> function) {
    const DataType type = rewriter.input().type;
    const DataType wide = is_real(type) && type != DataType::Double ? DataType::Float : DataType::Double;
    Vector<ValueId> inputs = rewriter.node().inputs;
    inputs[0] = rewriter.cast(inputs[0], wide);
    ValueId result = rewriter.add(reduction, inputs, rewriter.attributes());
    result = function ? rewriter.add(*function, {result}) : result;
    return rewriter.replace(rewriter.out(), rewriter.narrow(result, type));
}

template <FoldOp Op>
struct ReduceOperator {
    using Loops = FoldLoops;
    using Params = FoldParams;
    using Kernels = TypeList<float, double, int64_t, uint64_t>;

    static constexpr bool infer(InferContext& context) {
        return Op == FoldOp::SumSquare || Op == FoldOp::LogSumExp ? infer_reduce(context) : infer_reduce(context, Op);
    }

    static constexpr bool plan(PlanContext& context, Params& params) { return plan_reduce(context, params); }

    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        run_folds(params, context, Loop::template fold<Op, T>, Loop::template fold<outer_fold(Op), T>);
    }
};

template <FoldOp Op>
struct ReduceToExtreme : ReduceOperator<Op> {
    // The result for no elements depends on the type, so none is widened.
    using Kernels = TypeList<float, double, bool, int8_t, uint8_t, int32_t, uint32_t, int64_t, uint64_t>;

    static constexpr TypeSet allowed =
        types::floats | types::bytes | types::indices | DataType::UInt32 | DataType::UInt64 | DataType::Bool;
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct ReduceSum : ReduceOperator<FoldOp::Sum> {
    static constexpr Schema schema = reduce_schema("ReduceSum");

    using Kernels = TypeList<float, double, int32_t, int64_t, uint64_t>;
};

struct ReduceSumSquare : ReduceOperator<FoldOp::SumSquare> {
    static constexpr Schema schema = reduce_schema("ReduceSumSquare");
};

struct ReduceProd : ReduceOperator<FoldOp::Prod> {
    static constexpr Schema schema = reduce_schema("ReduceProd");
};

struct ReduceMax : ReduceToExtreme<FoldOp::Max> {
    static constexpr Schema schema = reduce_schema("ReduceMax", allowed);
};

struct ReduceMin : ReduceToExtreme<FoldOp::Min> {
    static constexpr Schema schema = reduce_schema("ReduceMin", allowed);
};

/// The mean of no elements is NaN, or 0 for integers.
struct ReduceMean : ReduceOperator<FoldOp::Sum> {
    static constexpr Schema schema = reduce_schema("ReduceMean");

    using Companions = OpSet<FusedNormalization>;

    static constexpr bool infer(InferContext& context) { return infer_reduce(context); }

    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        ReduceOperator::run<T, Loop>(params, context);
        const auto divisor = static_cast<T>(std::integral<T> && params.folded == 0 ? 1 : params.folded);
        T* out = context.output<T>();
        for (int64_t i = 0, count = context.output_layout().count; i < count; ++i) {
            out[i] /= divisor;
        }
    }
};

struct ReduceLogSumExp : ReduceOperator<FoldOp::LogSumExp> {
    static constexpr Schema schema = reduce_schema("ReduceLogSumExp");

    using Kernels = TypeList<float, double>;
    using Companions = OpSet<Cast>;

    static constexpr bool expand(Rewriter& rewriter) {
        return !is_real(rewriter.input().type) && reduce_as_reals(rewriter, "ReduceLogSumExp", {});
    }
};

struct ReduceL1 {
    static constexpr Schema schema = reduce_schema("ReduceL1");

    using Companions = OpSet<Abs, ReduceSum>;

    static constexpr bool infer(InferContext& context) { return infer_reduce(context); }

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        Vector<ValueId> inputs = rewriter.node().inputs;
        inputs[0] = rewriter.add("Abs", {inputs[0]});
        return rewriter.replace(rewriter.out(), rewriter.add("ReduceSum", inputs, rewriter.attributes()));
    }
};

struct ReduceL2 {
    static constexpr Schema schema = reduce_schema("ReduceL2");

    using Companions = OpSet<Cast, ReduceSumSquare, Sqrt>;

    static constexpr bool infer(InferContext& context) { return infer_reduce(context); }
    static constexpr bool expand(Rewriter& rewriter) {
        return reduce_as_reals(rewriter, "ReduceSumSquare", OpName("Sqrt"));
    }
};

struct ReduceLogSum {
    static constexpr Schema schema = reduce_schema("ReduceLogSum");

    using Companions = OpSet<Cast, ReduceSum, Log>;

    static constexpr bool infer(InferContext& context) { return infer_reduce(context); }
    static constexpr bool expand(Rewriter& rewriter) { return reduce_as_reals(rewriter, "ReduceSum", OpName("Log")); }
};

}  // namespace onnxlite::detail::builtin
