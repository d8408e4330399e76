// Walks the positions of a shape in row-major order.
#pragma once

#include "onnxlite/core/shape.hpp"

namespace onnxlite::detail {

/// Steps `position` on. Returns false once it has wrapped round to all zeros.
constexpr bool advance(Shape& position, const Shape& shape) {
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        if (++position[axis] < shape[axis]) {
            return true;
        }
        position[axis] = 0;
    }
    return false;
}

constexpr Shape origin_of(const Shape& shape) {
    Shape position;
    position.resize(shape.rank(), 0);
    return position;
}

constexpr int64_t offset_of(const Shape& position, const Shape& strides) {
    int64_t offset = 0;
    for (int axis = 0; axis < position.rank(); ++axis) {
        offset += position[axis] * strides[axis];
    }
    return offset;
}

}  // namespace onnxlite::detail
