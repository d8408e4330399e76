// GroupedMatMul: each row times the matrices that it selects, as in a mixture of experts. The rows that select one
// matrix are gathered and multiplied together, so that no weights are copied.
#pragma once

#include "onnxlite/ops/linear/product.hpp"
#include "onnxlite/ops/shared/expect_shape.hpp"
#include "onnxlite/ops/shared/given_indices.hpp"

namespace onnxlite::detail::builtin {

struct GroupedMatMul {
    static constexpr Schema schema{
        .name = "GroupedMatMul",
        .since = 29,
        .inputs = "input:T weights:T group_indices:index bias:T?",
        .outputs = "output:T",
        .attributes = "transB:int",
        .types = {types::floats},
        .unaligned = 0b1010,
        .family = OpFamily::Layer,
    };

    using Loops = ProductLoops;

    /// A pick is one element of `group_indices`. All but the product are offsets in the scratch memory.
    struct Params {
        ProductPlan product;      ///< For the most rows that are multiplied at once.
        int64_t first_picks = 0;  ///< Of each group; -1 if it has none.
        int64_t next_picks = 0;   ///< For each pick, the next of its group, or -1.
        int64_t rows = 0;
        int64_t results = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dims& input = context.input(0).dims;
        const Dims weights = swap_last_two(context.input(1).dims, context.attributes().flag("transB"));
        const Dims& picks = context.input(2).dims;
        if (input.size() != 2 || weights.size() != 3 || picks.size() != 2 || differ(input[1], weights[1]) ||
            differ(input[0], picks[0])) {
            return context.fail("its input is ", input, ", its weights ", context.input(1).dims,
                                " and its group_indices ", picks,
                                "; expected [M, K], [G, K, N] or with transB [G, N, K], and [M, S]");
        }
        context.output().set_shape(Dims{picks[0].is_known() ? picks[0] : input[0], picks[1], weights[2]});
        return expect_input_shape(context, 3, "bias", Dims{weights[0], weights[2]});
    }

    template <class Loop>
    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const bool is_transposed = context.attributes().flag("transB");
        const Shape weights = swap_last_two(context.input_shape(1), is_transposed);
        const int64_t picks = context.input_shape(2).count();
        // The kernel for many rows only pays if the average group has a few.
        const int64_t rows = picks < 4 * weights[0] ? 1 : std::min<int64_t>(picks, 256);
        ProductPlan& product = params.product;
        product.m = rows;
        product.k = weights[1];
        product.n = weights[2];
        product.b_is_transposed = is_transposed || product.n == 1;
        Loop::choose_kernel(context, product, context.output().count() * product.k);
        context.add_scratch<float>(product.scratch * context.threads());
        const Dim size = element_size(context.input().type);
        params.first_picks = context.add_scratch<int64_t>(weights[0]);
        params.next_picks = context.add_scratch<int64_t>(picks);
        params.rows = context.add_scratch(size * rows * product.k);
        params.results = context.add_scratch(size * rows * product.n);
        return true;
    }

    template <class Kernel, class Loop>
    static bool run(const Params& params, const RunContext& context) {
        if constexpr (std::is_floating_point_v<ProductElement<Kernel>>) {
            if (!link_picks(params, context)) {
                return false;
            }
            for (int64_t group = 0; group < context.input_layout(1).shape[0]; ++group) {
                for (int64_t pick = context.scratch<int64_t>(params.first_picks)[group]; pick >= 0;) {
                    pick = multiply_picks<Kernel, Loop>(params, context, group, pick);
                }
            }
        }
        return true;
    }

private:
    static bool link_picks(const Params& params, const RunContext& context) {
        const int64_t groups = context.input_layout(1).shape[0];
        const GivenIndices indices(context, 2);
        auto* first = context.scratch<int64_t>(params.first_picks);
        std::fill_n(first, groups, -1);
        for (int64_t pick = context.input_layout(2).count - 1; pick >= 0; --pick) {
            if (indices[pick] < 0 || indices[pick] >= groups) {
                return context.fail("the group index ", indices[pick], " is out of range for ", groups, " groups");
            }
            context.scratch<int64_t>(params.next_picks)[pick] = std::exchange(first[indices[pick]], pick);
        }
        return true;
    }

    /// Takes as many of a group's picks as fit one product, from `first` on. Returns the next, or -1.
    template <class Kernel, class Loop, class T = ProductElement<Kernel>>
    static int64_t multiply_picks(const Params& params, const RunContext& context, int64_t group, int64_t first) {
        const int64_t* next = context.scratch<int64_t>(params.next_picks);
        T* rows = context.scratch<T>(params.rows);
        T* results = context.scratch<T>(params.results);
        ProductPlan plan = params.product;
        plan.m = 0;
        for (int64_t pick = first; pick >= 0 && plan.m < params.product.m; pick = next[pick]) {
            const int64_t row = pick / context.input_layout(2).shape[1];
            std::copy_n(context.input<T>() + row * plan.k, plan.k, rows + plan.m++ * plan.k);
        }
        const ProductOperands<T> operands{rows, context.unaligned_input<T>(1) + group * plan.k * plan.n, results};
        run_product<Kernel, Loop>(plan, operands, context);
        const Unaligned<T> bias = context.unaligned_input<T>(3);
        int64_t pick = first;
        for (int64_t row = 0; row < plan.m; ++row, pick = next[pick]) {
            T* y = context.output<T>() + pick * plan.n;
            for (int64_t column = 0; column < plan.n; ++column) {
                y[column] = results[row * plan.n + column] + (bias ? bias[group * plan.n + column] : 0);
            }
        }
        return pick;
    }
};

}  // namespace onnxlite::detail::builtin
