// Plans and runs the batched products behind MatMul, Gemm and their fused form.
#pragma once

#include "onnxlite/ops/linear/matmul_shape.hpp"
#include "onnxlite/ops/loops/epilogue.hpp"
#include "onnxlite/ops/loops/wrapping.hpp"

namespace onnxlite::detail {

/// A back end's kernels beyond the element types are for floats.
template <class Kernel>
using ProductElement = std::conditional_t<std::is_arithmetic_v<Kernel>, Kernel, float>;

inline constexpr TypeSet product_types =
    types::floats | DataType::Int32 | DataType::Int64 | DataType::UInt32 | DataType::UInt64;

struct ProductPlan : MatMulGeometry {
    int64_t count = 1;    ///< Of products.
    int64_t scratch = 0;  ///< Floats for each worker. They come first in the step's scratch memory.
    bool b_is_transposed = false;
};

/// `b` is the shape that B has once it is transposed, if it is to be. Picks the kernel.
template <class Loop>
ONNXLITE_COLD constexpr ProductPlan plan_product(const PlanContext& context, const Shape& a, const Shape& b,
                                                 const Shape& y, bool b_is_transposed) {
    ProductPlan plan{matmul_geometry(a, b, y)};
    if (b.count(0, b.rank() - 2) == 1) {
        plan.m *= plan.batch.count();
        plan.batch.clear();
    }
    plan.count = plan.batch.count();
    // A single column is the same in both orientations, and as a row it fills the vectors.
    plan.b_is_transposed = b_is_transposed || plan.n == 1;
    Loop::choose_kernel(context, plan, context.output().count() * plan.k);
    context.add_scratch<float>(plan.scratch * context.threads());
    return plan;
}

template <class T>
struct ProductOperands {
    const T* a = nullptr;
    Unaligned<T> b;
    T* y = nullptr;
    const T* bias = nullptr;  ///< One for each column, or null. This and the rest are for fused operators.
    const Epilogue* epilogue = nullptr;
    EpilogueKernel apply_steps = nullptr;
    const T* residual = nullptr;
};

/// Integers wrap round.
template <class T>
void multiply_plainly(const ProductPlan& plan, const ProductOperands<T>& operands, const Workers& workers) {
    using Sum = WideWrapping<T>;
    const int64_t depth_stride = plan.b_is_transposed ? 1 : plan.n;
    const int64_t column_stride = plan.b_is_transposed ? plan.k : 1;
    workers.for_ranges(plan.m, plan.n * plan.k, [&](int64_t first, int64_t last, int /*worker*/) {
        std::fill(operands.y + first * plan.n, operands.y + last * plan.n, T{0});
        for (int64_t row = first; row < last; ++row) {
            T* y = operands.y + row * plan.n;
            for (int64_t k = 0; k < plan.k; ++k) {
                const auto a = static_cast<Sum>(operands.a[row * plan.k + k]);
                for (int64_t column = 0; column < plan.n; ++column) {
                    const auto b = static_cast<Sum>(operands.b[k * depth_stride + column * column_stride]);
                    y[column] = static_cast<T>(static_cast<Sum>(y[column]) + a * b);
                }
            }
        }
    });
}

struct ProductLoops {
    using Kernels = TypeList<float, double, int64_t, uint64_t>;

    /// May also set the plan's scratch. `work` counts the multiply-adds.
    static constexpr void choose_kernel(const PlanContext& context, ProductPlan& /*plan*/, Dim work) {
        context.describe_work("plain", work);
    }

    /// One product of the batch.
    template <class Kernel, class T>
    static void multiply(const ProductPlan& plan, const ProductOperands<T>& operands, Isa /*isa*/, float* /*scratch*/,
                         const Workers& workers) {
        multiply_plainly(plan, operands, workers);
    }
};

template <class T>
ProductOperands<T> operands_in_batch(const ProductPlan& plan, ProductOperands<T> operands, int64_t index) {
    operands.y += index * plan.m * plan.n;
    operands.residual += operands.residual != nullptr ? index * plan.m * plan.n : 0;
    for (int axis = plan.batch.rank() - 1; axis >= 0; --axis) {
        const int64_t position = axis > 0 ? index % plan.batch[axis] : index;
        operands.a += position * plan.a_strides[axis] * plan.m * plan.k;
        operands.b = operands.b + position * plan.b_strides[axis] * plan.k * plan.n;
        index = axis > 0 ? index / plan.batch[axis] : 0;
    }
    return operands;
}

/// Threads share a large batch by products, and a small one within each product.
template <class Kernel, class Loop, class T>
ONNXLITE_NOINLINE void run_product(const ProductPlan& plan, const ProductOperands<T>& operands,
                                   const RunContext& context) {
    const bool shares_batch = plan.count >= 4 * context.workers().count;
    const Workers outer = shares_batch ? context.workers() : Workers{};
    const Workers inner = shares_batch ? Workers{} : context.workers();
    const int64_t cost = plan.m * plan.n * std::min<int64_t>(plan.k, 1024);
    outer.for_ranges(plan.count, cost, [&](int64_t first, int64_t last, int worker) {
        for (int64_t index = first; index < last; ++index) {
            Loop::template multiply<Kernel>(plan, operands_in_batch(plan, operands, index), context.isa(),
                                            context.scratch<float>() + worker * plan.scratch, inner);
        }
    });
}

}  // namespace onnxlite::detail
