// NumPy's broadcasting rules.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// A size that is not known, met by a known one other than 1, can only be that size or 1.
constexpr Dim broadcast_dim(Dim a, Dim b) {
    if (a == b || b == 1) {
        return a;
    }
    if (a == 1 || b.is_known()) {
        return b;
    }
    return a.is_known() ? a : Dim::unknown();
}

/// Broadcasts `other` into `dims`, or refuses the node.
ONNXLITE_COLD constexpr bool broadcast_into(const NodeContext& context, Dims& dims, const Dims& other) {
    const int rank = dims.size() > other.size() ? dims.size() : other.size();
    Dims result;
    for (int back = rank; back > 0; --back) {
        const Dim a = back <= dims.size() ? dims[dims.size() - back] : Dim(1);
        const Dim b = back <= other.size() ? other[other.size() - back] : Dim(1);
        if (differ(a, b) && a != 1 && b != 1) {
            return context.fail("the shapes ", dims, " and ", other, " cannot be broadcast together");
        }
        result.push_back(broadcast_dim(a, b));
    }
    dims = result;
    return true;
}

/// The strides of a tensor of `shape` along the axes of a result of rank `rank`: 0 where it is repeated.
constexpr Shape broadcast_strides(const Shape& shape, int rank) {
    Shape strides;
    strides.resize(rank, 0);
    int64_t stride = 1;
    for (int back = 1; back <= shape.rank(); ++back) {
        strides[rank - back] = shape[shape.rank() - back] == 1 ? 0 : stride;
        stride *= shape[shape.rank() - back];
    }
    return strides;
}

}  // namespace onnxlite::detail
