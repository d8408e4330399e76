// ArgMax and ArgMin. As in NumPy, NaN counts as the most extreme value.
#pragma once

#include "onnxlite/ops/reduce/fold.hpp"

namespace onnxlite::detail {

struct ArgExtremeParams {
    FoldPass pass;
    bool takes_last = false;
};

ONNXLITE_COLD constexpr bool infer_arg_extreme(InferContext& context) {
    const TensorInfo& input = context.input();
    int folded = 0;
    if (!context.resolve_axis(context.attributes().integer("axis"), input.rank(), folded)) {
        return false;
    }
    TensorInfo& output = context.output();
    output.set_rank(0);
    for (int axis = 0; axis < input.rank(); ++axis) {
        if (axis != folded || context.attributes().flag("keepdims", true)) {
            output.dims.push_back(axis == folded ? Dim(1) : input.dims[axis]);
        }
    }
    return input.dims[folded] != 0 || !differ(output.count(), 0) ||
           context.fail("axis ", folded, " of ", input.dims, " has no element to choose");
}

/// Finds the first or the last place of each result's extreme.
template <class T>
void locate_extremes(const FoldBlock& block, const T* extremes, bool takes_last) {
    const int64_t step = block.stride == 1 ? block.length : 1;
    for (int64_t i = 0; i < block.results; ++i) {
        const T* line = static_cast<const T*>(block.in) + i * step;
        int64_t at = takes_last ? block.length - 1 : 0;
        for (int64_t left = block.length - 1; left > 0; --left, at += takes_last ? -1 : 1) {
            const T x = line[at * block.stride];
            if (x == extremes[i] || x != x) {  // NOLINT(misc-redundant-expression): NaN
                break;
            }
        }
        static_cast<int64_t*>(block.out)[i] = at;
    }
}

/// The same for `Count` columns at once, with no branch: the rows are taken so that the wanted place comes last.
template <int Count, class T>
void locate_in_columns(const FoldBlock& block, const T* extremes, bool takes_last) {
    int32_t places[Count] = {};
    for (int64_t left = block.length; left > 0; --left) {
        const auto at = static_cast<int32_t>(takes_last ? block.length - left : left - 1);
        const T* row = static_cast<const T*>(block.in) + at * block.stride;
        for (int i = 0; i < Count; ++i) {
            const int32_t is_nan = -static_cast<int32_t>(row[i] != row[i]);  // NOLINT(misc-redundant-expression)
            const int32_t found = is_nan | -static_cast<int32_t>(row[i] == extremes[i]);
            places[i] = (at & found) | (places[i] & ~found);
        }
    }
    std::copy_n(places, Count, static_cast<int64_t*>(block.out));
}

/// `fold` finds the extremes, a few at a time so that their elements are still in the cache to be searched.
template <class T>
ONNXLITE_NOINLINE void arg_extreme_block(Isa isa, const FoldBlock& block, FoldFunction fold, bool takes_last) {
    constexpr int64_t most = 32;
    const bool has_rows = block.stride == 1;
    const int64_t at_once = has_rows && block.length > 256 ? 1 : most;
    T extremes[most];
    for (int64_t at = 0; at < block.results; at += at_once) {
        const T* in = static_cast<const T*>(block.in) + at * (has_rows ? block.length : 1);
        FoldBlock part{in, extremes, std::min(at_once, block.results - at), block.length, block.stride};
        fold(isa, part);
        part.out = static_cast<int64_t*>(block.out) + at;
        if (ONNXLITE_HAS_OS && !has_rows && part.results == most && block.length <= INT32_MAX) {
            locate_in_columns<most>(part, extremes, takes_last);
        } else {
            locate_extremes(part, extremes, takes_last);
        }
    }
}

template <FoldOp Op>
struct ArgExtreme {
    static constexpr Schema schema{
        .name = Op == FoldOp::Max ? "ArgMax" : "ArgMin",
        .inputs = "data:T",
        .outputs = "reduced:int64",
        .attributes = "axis:int keepdims:int select_last_index:int@12-",
        .types = {types::numbers},
        .family = OpFamily::Pooling,
    };

    using Loops = FoldLoops;
    using Params = ArgExtremeParams;
    using Kernels = TypeList<float, double, int32_t, int64_t, uint64_t>;

    static constexpr bool infer(InferContext& context) { return infer_arg_extreme(context); }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        int axis = 0;
        context.resolve_axis(context.attributes().integer("axis"), shape.rank(), axis);
        params.pass = {shape.count(0, axis), shape[axis], shape.count(axis + 1)};
        params.takes_last = context.attributes().flag("select_last_index");
        return true;
    }

    template <class T, class Loop>
    static void run(const Params& params, const RunContext& context) {
        run_fold_pass(params.pass, context, params.takes_last ? block<T, Loop, true> : block<T, Loop, false>,
                      context.input(), context.output(), {sizeof(T), sizeof(int64_t)});
    }

private:
    template <class T, class Loop, bool TakesLast>
    static void block(Isa isa, const FoldBlock& part) {
        arg_extreme_block<T>(isa, part, Loop::template fold<Op, T>, TakesLast);
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct ArgMax : ArgExtreme<FoldOp::Max> {};
struct ArgMin : ArgExtreme<FoldOp::Min> {};

}  // namespace onnxlite::detail::builtin
