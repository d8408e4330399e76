// The vector loops of the matrix products whose operands are not packed in advance.
#pragma once

#include "onnxlite/backends/cpu/product/gemm.hpp"
#include "onnxlite/backends/cpu/product/row_product.hpp"
#include "onnxlite/backends/cpu/product/wide_product.hpp"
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

    /// Setting up a kernel would take longer than the arithmetic.
    static constexpr bool is_tiny(const ProductPlan& plan) { return plan.m * plan.n <= 16 && plan.k <= 4; }

    ONNXLITE_COLD static constexpr void choose_kernel(const PlanContext& context, ProductPlan& plan, Dim work) {
        if (context.output().type != DataType::Float) {
            plan.scratch = ONNXLITE_HAS_OS ? wide_product_scratch(plan.k) : 0;
            context.describe_work(ONNXLITE_HAS_OS && !is_tiny(plan) ? "tiled" : "plain", work);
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
        } else if (ONNXLITE_HAS_OS && is_tiny(plan)) {
            multiply_tiny(plan, operands);
        } else if constexpr (std::is_same_v<Kernel, float>) {
            const RowKernel kernel = dispatch(isa, [&](auto tag) { return row_kernel(tag, b.transposed); });
            run_row_product(kernel, {plan.m, operands.a, plan.k, b, operands.y, plan.n}, operands.bias, scratch,
                            workers);
        } else if (ONNXLITE_HAS_OS && plan.k > 0) {
            using Wide = WideWrapping<T>;
            const ProductOperands<Wide> wide{
                reinterpret_cast<const Wide*>(operands.a), {operands.b.bytes}, reinterpret_cast<Wide*>(operands.y)};
            run_wide_product(dispatch(isa, [&](auto tag) { return wide_kernel<Wide>(tag, plan); }), plan, wide, scratch,
                             workers);
        } else {
            multiply_plainly(plan, operands, workers);
        }
    }

private:
    template <class T>
    static void multiply_tiny(const ProductPlan& plan, const ProductOperands<T>& operands) {
        using Sum = WideWrapping<T>;
        const int64_t depth_stride = plan.b_is_transposed ? 1 : plan.n;
        const int64_t column_stride = plan.b_is_transposed ? plan.k : 1;
        for (int64_t row = 0; row < plan.m; ++row) {
            for (int64_t column = 0; column < plan.n; ++column) {
                auto sum = static_cast<Sum>(operands.bias != nullptr ? operands.bias[column] : 0);
                for (int64_t k = 0; k < plan.k; ++k) {
                    sum += static_cast<Sum>(operands.a[row * plan.k + k]) *
                           static_cast<Sum>(operands.b[k * depth_stride + column * column_stride]);
                }
                operands.y[row * plan.n + column] = static_cast<T>(sum);
            }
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
