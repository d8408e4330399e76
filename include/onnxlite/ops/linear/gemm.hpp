// Gemm.
#pragma once

#include <cmath>

#include "onnxlite/ops/linear/product.hpp"

namespace onnxlite::detail {

/// alpha sum + beta c. Integers are exact, and wrap round, unless a factor has a fraction; then they are truncated.
template <class T>
T gemm_result(float alpha, T sum, float beta, T c) {
    if constexpr (std::is_floating_point_v<T>) {
        return static_cast<T>(alpha) * sum + static_cast<T>(beta) * c;
    } else {
        const auto is_whole = [](float x) { return std::abs(x) < 0x1p62F && std::trunc(x) == x; };
        const auto as_word = [](auto x) { return static_cast<uint64_t>(static_cast<int64_t>(x)); };
        if (is_whole(alpha) && is_whole(beta)) {
            return static_cast<T>(as_word(alpha) * as_word(sum) + as_word(beta) * as_word(c));
        }
        const double real = gemm_result(alpha, static_cast<double>(sum), beta, static_cast<double>(c));
        if (real >= 0x1p63 && real < 0x1p64) {
            return static_cast<T>(static_cast<uint64_t>(real));
        }
        return std::abs(real) < 0x1p63 ? static_cast<T>(as_word(real)) : T{0};
    }
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Gemm {
    static constexpr Schema schema{
        .name = "Gemm",
        .inputs = "A:T B:T C:T?",
        .outputs = "Y:T",
        .attributes = "alpha:float beta:float broadcast:int@-6 transA:int transB:int",
        .types = {product_types},
        .unaligned = 0b110,
        .family = OpFamily::Layer,
    };

    using Loops = ProductLoops;

    struct Params {
        ProductPlan product;
        int64_t transposed_a = -1;  ///< In the scratch memory, if A has to be transposed.
        Shape c_strides;            ///< For each axis of Y.
        float alpha = 1;
        float beta = 0;  ///< With 0, C is not read, so that its NaNs do not count.
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& a = context.input(0);
        const TensorInfo& b = context.input(1);
        const bool is_any_rank = context.version() >= 29;
        if ((a.rank() != 2 && !is_any_rank) || b.rank() != 2) {
            return context.fail(is_any_rank ? "B must be a matrix, but A and B have the shapes "
                                            : "A and B must be matrices, but have the shapes ",
                                a.dims, " and ", b.dims);
        }
        if (!infer_matmul(context, swap_last_two(a.dims, context.attributes().flag("transA")),
                          swap_last_two(b.dims, context.attributes().flag("transB")))) {
            return false;
        }
        const Dims& c = context.input(2).dims;
        const Dims& y = context.output().dims;
        for (int back = 1; back <= c.size(); ++back) {
            if (back > y.size() || (c[c.size() - back] != 1 && differ(c[c.size() - back], y[y.size() - back]))) {
                return context.fail("C of shape ", c, " cannot be broadcast to ", y);
            }
        }
        return true;
    }

    template <class Loop>
    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Attributes& attributes = context.attributes();
        const Shape a = swap_last_two(context.input_shape(0), attributes.flag("transA"));
        const Shape b = swap_last_two(context.input_shape(1), attributes.flag("transB"));
        params.product = plan_product<Loop>(context, a, b, context.output_shape(), attributes.flag("transB"));
        if (attributes.flag("transA") && a.rank() > 1 && a[a.rank() - 2] > 1 && a.back() > 1) {
            params.transposed_a = context.add_scratch(Dim(a.count()) * element_size(context.input().type));
        }
        params.c_strides = broadcast_strides(context.input_shape(2), a.rank());
        params.alpha = attributes.real("alpha", 1);
        params.beta = context.has_input(2) ? attributes.real("beta", 1) : 0;
        return true;
    }

    template <class Kernel, class Loop>
    static void run(const Params& params, const RunContext& context) {
        using T = ProductElement<Kernel>;
        const ProductOperands<T> operands{rows_of_a<T>(params, context), context.unaligned_input<T>(1),
                                          context.output<T>()};
        run_product<Kernel, Loop>(params.product, operands, context);
        if (params.alpha != 1 || params.beta != 0) {
            finish(params, context.output_layout().shape, context.unaligned_input<T>(2), operands.y);
        }
    }

private:
    template <class T>
    static const T* rows_of_a(const Params& params, const RunContext& context) {
        const T* a = context.input<T>(0);
        if (params.transposed_a < 0) {
            return a;
        }
        T* rows = context.scratch<T>(params.transposed_a);
        const int64_t height = context.input_layout().shape.back();
        for (int64_t row = 0; row < params.product.m; ++row) {
            const T* column = a + (row - row % height) * params.product.k + row % height;
            for (int64_t k = 0; k < params.product.k; ++k) {
                rows[row * params.product.k + k] = column[k * height];
            }
        }
        return rows;
    }

    template <class T>
    static void finish(const Params& params, Shape rows, Unaligned<T> c, T* y) {
        rows.pop_back();
        Shape position = origin_of(rows);
        for (int64_t row = 0; row < params.product.m; ++row, advance(position, rows)) {
            const int64_t start = offset_of(position, params.c_strides);
            for (int64_t column = 0; column < params.product.n; ++column, ++y) {
                const T addend = params.beta != 0 ? c[start + column * params.c_strides.back()] : 0;
                *y = gemm_result(params.alpha, *y, params.beta, addend);
            }
        }
    }
};

}  // namespace onnxlite::detail::builtin
