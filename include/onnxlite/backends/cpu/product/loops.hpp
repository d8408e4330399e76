// The vector loops of the matrix products whose operands are not packed in advance.
#pragma once

#include "onnxlite/backends/cpu/product/gemm.hpp"
#include "onnxlite/backends/cpu/product/row_product.hpp"
#include "onnxlite/backends/cpu/vector_loops.hpp"
#include "onnxlite/ops/image/deform_conv.hpp"
#include "onnxlite/ops/linear/product.hpp"

namespace onnxlite::detail {

/// The kernel for floats with many rows, which packs pieces of B as it goes. The kernel `float` streams B instead.
struct TiledProduct {};

template <>
struct VectorLoops<ProductLoops> {
    using Kernels = TypeList<float, TiledProduct, double, int64_t, uint64_t>;

    static constexpr bool is_streamed(const ProductPlan& plan) { return plan.m <= most_streamed_rows || plan.n == 1; }

    ONNXLITE_COLD static constexpr void choose_kernel(const PlanContext& context, ProductPlan& plan, Dim work) {
        if (context.output().type != DataType::Float) {
            ProductLoops::choose_kernel(context, plan, work);
        } else if (is_streamed(plan)) {
            plan.scratch = row_product_scratch(plan.m, plan.k, plan.n, plan.b_is_transposed);
            context.describe_work("streamed", work);
        } else {
            plan.scratch = unpacked_gemm_scratch(plan.k, plan.n, 1);
            context.use_kernel<VectorLoops, TiledProduct>();
            context.describe_work("tiled", work);
        }
    }

    /// Only TiledProduct applies the epilogue.
    template <class Kernel, class T>
    ONNXLITE_ALWAYS_INLINE static void multiply(const ProductPlan& plan, const ProductOperands<T>& operands, Isa isa,
                                                [[maybe_unused]] float* scratch, const Workers& workers) {
        const UnpackedMatrix b{operands.b.bytes, plan.k, plan.n, plan.b_is_transposed ? plan.k : plan.n,
                               plan.b_is_transposed};
        if constexpr (std::is_same_v<Kernel, TiledProduct>) {
            const ProductOutput out{operands.y,        plan.n, operands.bias,       operands.epilogue,
                                    operands.residual, plan.n, operands.apply_steps};
            const UnpackedGemmArgs args{plan.m, operands.a, plan.k, b, out, scratch, workers};
            dispatch(isa, [&](auto tag) { gemm(tag, args); });
        } else if constexpr (std::is_same_v<Kernel, float>) {
            const RowKernel kernel = dispatch(isa, [&](auto tag) { return row_kernel(tag, b.transposed); });
            run_row_product(kernel, {plan.m, operands.a, plan.k, b, operands.y, plan.n}, operands.bias, scratch,
                            workers);
        } else {
            multiply_plainly(plan, operands, workers);
        }
    }
};

template <>
struct VectorLoops<ColumnLoops> {
    static constexpr int64_t scratch_for(int64_t depth, int64_t count) {
        return unpacked_gemm_scratch(depth, count, 1);
    }

    template <class T>
    static void multiply(const ColumnProduct<T>& product, Isa isa, float* scratch) {
        if constexpr (std::is_same_v<T, float>) {
            const UnpackedMatrix b{product.columns, product.depth, product.count, product.column_stride};
            const UnpackedGemmArgs args{
                product.rows, product.weights, product.depth, b, {product.out, product.out_stride}, scratch};
            dispatch(isa, [&](auto tag) { gemm(tag, args); });
        } else {
            ColumnLoops::multiply(product, isa, scratch);
        }
    }
};

}  // namespace onnxlite::detail
