// State as a tensor: what it starts from, where it grows, and cutting it back.
#pragma once

#include "onnxlite/exec/session.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY ONNXLITE_COLD Result<Tensor> first_value(const State& state, const Tensor& initializer,
                                                       const SessionInput& input) {
    const TensorInfo& info = input.value->info;
    if (state.shape) {
        return Tensor::zeros(info.type, *state.shape);
    }
    if (initializer.type() != DataType::Undefined) {
        return Tensor::copy_of(initializer.view());
    }
    if (is_container(info.type)) {
        return Tensor::zeros(info.type, {0});
    }
    if (input.range != nullptr || info.is_concrete()) {
        return Tensor::zeros(info.type, input.range != nullptr ? input.range->min : info.shape());
    }
    // A batch starts at 1 and a cache at 0, and the model does not say which is which.
    return Error(ErrorCode::InvalidArgument, "the input ", Quoted{state.input}, " is ", &info,
                 ", so its State needs a shape");
}

/// The axis along which it starts empty. Callers often leave the other sizes of an empty cache 0 too.
inline int growing_axis(CacheRole role, const Tensor& start) {
    const Shape& shape = start.shape();
    if (has_indirect_elements(start.type())) {
        return none;
    }
    if (role != CacheRole::None || (shape.rank() == 4 && shape[2] == 0)) {
        return 2;
    }
    const auto* empty = std::find(shape.begin(), shape.end(), 0);
    return empty != shape.end() ? static_cast<int>(empty - shape.begin()) : none;
}

/// A copy of the first `length` positions along the axis.
ONNXLITE_LAZY ONNXLITE_COLD Result<Tensor> first_part(const Tensor& whole, int axis, int64_t length) {
    Shape shape = whole.shape();
    shape[axis] = length;
    Result<Tensor> part = Tensor::zeros(whole.type(), shape);
    const auto size = static_cast<int64_t>(element_size(whole.type()));
    const int64_t kept = shape.count(axis) * size;
    for (int64_t row = 0; part && kept > 0 && row < shape.count(0, axis); ++row) {
        copy_bytes(static_cast<std::byte*>((*part).mutable_data()) + row * kept,
                   static_cast<const std::byte*>(whole.data()) + row * whole.shape().count(axis) * size, kept);
    }
    return part;
}

}  // namespace onnxlite::detail
