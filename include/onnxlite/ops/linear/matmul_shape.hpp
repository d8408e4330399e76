// The shapes of a matrix product with NumPy's rules.
#pragma once

#include "onnxlite/ops/shared/broadcast.hpp"
#include "onnxlite/ops/shared/odometer.hpp"

namespace onnxlite::detail {

/// The shape of NumPy's matmul: a vector on either side loses its axis, and the leading axes broadcast.
ONNXLITE_COLD constexpr bool infer_matmul(InferContext& context, const Dims& a, const Dims& b) {
    if (a.empty() || b.empty() || differ(a.back(), b[b.size() > 1 ? b.size() - 2 : 0])) {
        return context.fail("cannot multiply ", a, " by ", b);
    }
    Dims dims = a;
    Dims b_batch = b;
    dims.resize(a.size() - 2);
    b_batch.resize(b.size() - 2);
    if (!broadcast_into(context, dims, b_batch)) {
        return false;
    }
    if (a.size() > 1) {
        dims.push_back(a[a.size() - 2]);
    }
    if (b.size() > 1) {
        dims.push_back(b.back());
    }
    context.output().set_shape(dims);
    return true;
}

constexpr bool infer_matmul(InferContext& context, const TensorInfo& a, const TensorInfo& b) {
    return infer_matmul(context, a.dims, b.dims);
}

/// The sizes with the last two exchanged, if `swaps` and there are two.
template <class Sizes>
constexpr Sizes swap_last_two(Sizes sizes, bool swaps = true) {
    if (swaps && sizes.size() >= 2) {
        std::swap(sizes[sizes.size() - 2], sizes.back());
    }
    return sizes;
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

ONNXLITE_COLD constexpr MatMulGeometry matmul_geometry(Shape a, Shape b, const Shape& output) {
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
