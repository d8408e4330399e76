// CumSum and CumProd.
#pragma once

#include "onnxlite/ops/reduce/fold.hpp"
#include "onnxlite/ops/shared/given_indices.hpp"

namespace onnxlite::detail {

struct CumulativeParams {
    bool is_exclusive = false;
    bool is_reversed = false;
};

/// The shape does not depend on the axis, so that is read during the run.
ONNXLITE_NOINLINE inline bool read_cumulative_axis(const RunContext& context, FoldPass& pass) {
    const Shape& shape = context.input_layout().shape;
    const int64_t given = GivenIndices(context, 1)[0];
    if (given < -shape.rank() || given >= shape.rank()) {
        return context.fail("axis ", given, " is out of range for ", shape.rank(), " dimensions");
    }
    const int axis = static_cast<int>(given < 0 ? given + shape.rank() : given);
    pass = {shape.count(0, axis), shape[axis], shape.count(axis + 1)};
    return true;
}

/// Fills one [length, inner] slice, each row from the one before it.
template <FoldOp Op, class T>
void accumulate_slice(const CumulativeParams& params, const FoldPass& pass, const T* in, T* out) {
    const int64_t inner = pass.inner;
    const int64_t step = params.is_reversed ? -inner : inner;
    const int64_t lag = params.is_exclusive ? step : 0;
    int64_t row = params.is_reversed ? (pass.length - 1) * inner : 0;
    for (int64_t at = row; at < row + inner; ++at) {
        out[at] = params.is_exclusive ? empty_fold<T>(Op) : in[at];
    }
    if (inner == 1) {  // The total stays in a register, where the next element need not wait for a store.
        T total = out[row];
        for (int64_t left = pass.length - 1; left > 0; --left) {
            row += step;
            out[row] = total = fold_element<Op>(total, in[row - lag]);
        }
        return;
    }
    for (int64_t left = pass.length - 1; left > 0; --left) {
        row += step;
        int64_t at = row;
        for (; ONNXLITE_HAS_OS && std::floating_point<T> && at + fold_run<T> <= row + inner; at += fold_run<T>) {
            T totals[fold_run<T>];
            std::memcpy(totals, out + (at - step), sizeof totals);
            fold_one_run<Op>(totals, in + (at - lag));
            std::memcpy(out + at, totals, sizeof totals);
        }
        for (; at < row + inner; ++at) {
            out[at] = fold_element<Op>(out[at - step], in[at - lag]);
        }
    }
}

template <FoldOp Op>
struct Cumulative {
    static constexpr Schema schema{
        .name = Op == FoldOp::Sum ? "CumSum" : "CumProd",
        .since = Op == FoldOp::Sum ? 11 : 26,
        .inputs = "x:T axis:index",
        .outputs = "y:T",
        .attributes = "exclusive:int reverse:int",
        .types = {types::numbers},
        .family = OpFamily::Arithmetic,
    };

    using Params = CumulativeParams;
    using Kernels = TypeList<float, double, int64_t, uint64_t>;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& given = context.input(1);
        if (differ(given.count(), 1)) {
            return context.fail("its axis has the shape ", given.dims, ", and must be a scalar");
        }
        context.output().set_shape_like(context.input());
        int axis = 0;
        return !given.is_known() || context.resolve_axis(given.values[0].value(), context.input().rank(), axis);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = {context.attributes().flag("exclusive"), context.attributes().flag("reverse")};
        return true;
    }

    template <class T>
    static bool run(const Params& params, const RunContext& context) {
        FoldPass pass;
        if (!read_cumulative_axis(context, pass)) {
            return false;
        }
        for (int64_t outer = 0; outer < pass.outer; ++outer) {
            const int64_t start = outer * pass.length * pass.inner;
            accumulate_slice<Op>(params, pass, context.input<T>() + start, context.output<T>() + start);
        }
        return true;
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct CumSum : Cumulative<FoldOp::Sum> {};
struct CumProd : Cumulative<FoldOp::Prod> {};

}  // namespace onnxlite::detail::builtin
