// MatMul.
#pragma once

#include "onnxlite/ops/shared/broadcast.hpp"
#include "onnxlite/ops/shared/odometer.hpp"

namespace onnxlite::detail {

/// The shape of NumPy's matmul: a vector on either side loses its axis, and the leading axes broadcast.
constexpr bool infer_matmul(InferContext& context, const TensorInfo& a, const TensorInfo& b) {
    if (a.rank() == 0 || b.rank() == 0 || differ(a.dims.back(), b.dims[b.rank() > 1 ? b.rank() - 2 : 0])) {
        return context.fail("cannot multiply ", a.dims, " by ", b.dims);
    }
    Dims dims = a.dims;
    Dims b_batch = b.dims;
    dims.resize(a.rank() - 2);
    b_batch.resize(b.rank() - 2);
    if (!broadcast_into(context, dims, b_batch)) {
        return false;
    }
    if (a.rank() > 1) {
        dims.push_back(a.dims[a.rank() - 2]);
    }
    if (b.rank() > 1) {
        dims.push_back(b.dims.back());
    }
    context.output().set_shape(dims);
    return true;
}

/// One product of m x k by k x n for each position of `batch`. Strides count whole matrices.
struct MatMulGeometry {
    int64_t m = 1;
    int64_t n = 1;
    int64_t k = 1;
    Shape batch;
    Shape a_strides;
    Shape b_strides;
};

constexpr MatMulGeometry matmul_geometry(Shape a, Shape b, const Shape& output) {
    MatMulGeometry geometry;
    geometry.m = a.rank() > 1 ? a[a.rank() - 2] : 1;
    geometry.n = b.rank() > 1 ? b.back() : 1;
    geometry.k = a.back();
    geometry.batch = output;
    geometry.batch.resize(output.rank() - (a.rank() > 1 ? 1 : 0) - (b.rank() > 1 ? 1 : 0));
    a.resize(a.rank() - 2);
    b.resize(b.rank() - 2);
    geometry.a_strides = broadcast_strides(a, geometry.batch.rank());
    geometry.b_strides = broadcast_strides(b, geometry.batch.rank());
    return geometry;
}

}  // namespace onnxlite::detail

namespace onnxlite::ops {

struct MatMul {
    static constexpr Schema schema{
        .name = "MatMul",
        .inputs = "A:T B:T",
        .outputs = "Y:T",
        .types = {types::floats},
        .unaligned = 0b10,
    };

    using Kernels = TypeList<float, double>;
    using Params = MatMulGeometry;

    static constexpr bool infer(InferContext& context) {
        return infer_matmul(context, context.input(0), context.input(1));
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = matmul_geometry(context.input_shape(0), context.input_shape(1), context.output_shape());
        context.describe_work("plain", context.output().count() * params.k);
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        T* y = context.output<T>();
        Shape position = origin_of(params.batch);
        do {
            const T* a = context.input<T>(0) + offset_of(position, params.a_strides) * params.m * params.k;
            const Unaligned<T> b =
                context.unaligned_input<T>(1) + offset_of(position, params.b_strides) * params.k * params.n;
            for (int64_t i = 0; i < params.m * params.n; ++i) {
                T sum = 0;
                for (int64_t k = 0; k < params.k; ++k) {
                    sum += a[i / params.n * params.k + k] * b[k * params.n + i % params.n];
                }
                *y++ = sum;
            }
        } while (advance(position, params.batch));
    }
};

}  // namespace onnxlite::ops
