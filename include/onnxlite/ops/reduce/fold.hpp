// Runs a reduction: one pass for each group of neighbouring axes, innermost first.
#pragma once

#include <cmath>

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/loops/fold_runs.hpp"
#include "onnxlite/ops/shared/element_ranges.hpp"

namespace onnxlite::detail {

/// Folds the middle axis of [outer, length, inner].
struct FoldPass {
    int64_t outer = 1;
    int64_t length = 1;
    int64_t inner = 1;
};

struct FoldParams {
    InlineVector<FoldPass, (max_rank + 1) / 2> passes;
    int64_t scratch[2] = {};  ///< The passes before the last write to these in turn.
    int64_t folded = 1;       ///< The elements that go into one result.
};

template <FoldOp Op, class T>
ONNXLITE_ALWAYS_INLINE T fold_line(const T* in, int64_t length, int64_t stride) {
    if constexpr (Op == FoldOp::LogSumExp) {
        const T highest = fold_line<FoldOp::Max>(in, length, stride);
        double ones = 0;  // The greatest terms are counted apart, since they would round small ones away.
        double rest = 0;
        for (int64_t i = 0; i < length; ++i) {
            const T shifted = in[i * stride] - highest;
            (shifted == 0 ? ones : rest) += static_cast<double>(std::exp(shifted));
        }
        return std::isfinite(highest) ? highest + static_cast<T>(std::log1p(ones - 1 + rest)) : highest;
    } else {
        T total = empty_fold<T>(Op);
        for (int64_t i = 0; i < length; ++i) {
            total = fold_element<Op>(total, in[i * stride]);
        }
        return total;
    }
}

struct FoldLoops {
    template <FoldOp Op, class T>
    static void fold(Isa /*isa*/, const FoldBlock& block) {
        const FoldBlock local = block;
        const int64_t step = local.stride == 1 ? local.length : 1;
        for (int64_t i = 0; i < local.results; ++i) {
            const T* in = static_cast<const T*>(local.in) + (local.length > 0 ? i * step : 0);
            static_cast<T*>(local.out)[i] = fold_line<Op>(in, local.length, local.stride);
        }
    }
};

using FoldFunction = void (*)(Isa isa, const FoldBlock& block);

/// `sizes` are the bytes in an element of the input and of the output.
ONNXLITE_NOINLINE inline void run_fold_pass(const FoldPass& pass, const RunContext& context, FoldFunction function,
                                            const std::byte* in, std::byte* out, std::pair<int64_t, int64_t> sizes) {
    for_element_ranges(context, pass.outer * pass.inner, 2 * pass.length, [&](int64_t begin, int64_t end, int) {
        auto outer = static_cast<int64_t>(static_cast<size_t>(begin) / static_cast<size_t>(pass.inner));
        for (int64_t at = begin; at < end; ++outer) {
            const int64_t column = at - outer * pass.inner;
            const int64_t results = pass.inner == 1 ? end - at : std::min(end - at, pass.inner - column);
            const int64_t first = outer * pass.length * pass.inner + column;
            function(context.isa(),
                     {in + first * sizes.first, out + at * sizes.second, results, pass.length, pass.inner});
            at += results;
        }
    });
}

ONNXLITE_NOINLINE inline void run_folds(const FoldParams& params, const RunContext& context, FoldFunction first,
                                        FoldFunction later) {
    const auto size = static_cast<int64_t>(element_size(context.output_layout().type));
    const std::byte* in = context.input();
    for (int i = 0; i < params.passes.size(); ++i) {
        std::byte* out = i + 1 == params.passes.size() ? context.output() : context.scratch(params.scratch[i % 2]);
        run_fold_pass(params.passes[i], context, i == 0 ? first : later, in, out, {size, size});
        in = out;
    }
}

/// `axes` has a bit for each axis to fold.
ONNXLITE_COLD constexpr void plan_folds(PlanContext& context, FoldParams& params, uint32_t axes) {
    const Shape shape = context.input_shape();
    int64_t inner = 1;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        if ((axes >> axis & 1) == 0 || shape[axis] == 1) {
            inner *= shape[axis];
            continue;
        }
        if (params.passes.empty() || params.passes.back().inner != inner) {
            params.passes.push_back({.inner = inner});
        }
        params.passes.back().length *= shape[axis];
        params.passes.back().outer = shape.count(0, axis);
        params.folded *= shape[axis];
    }
    if (params.folded <= 1) {
        const int64_t count = context.output_shape().count();
        params.passes = {params.folded == 0 ? FoldPass{count, 0, 1} : FoldPass{1, 1, count}};
    }
    for (int i = 0; i < 2 && i + 1 < params.passes.size(); ++i) {
        const Dim count = params.passes[i].outer * params.passes[i].inner;
        params.scratch[i] = context.add_scratch(count * element_size(context.input().type));
    }
}

}  // namespace onnxlite::detail
