// The channels-last layout, `[batch, spatial axes..., channels]`, in which convolutions and pools run fastest.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

constexpr Dims channels_last_spatial_dims(const TensorInfo& info) {
    Dims dims;
    for (int axis = 1; axis + 1 < info.rank(); ++axis) {
        dims.push_back(info.dims[axis]);
    }
    return dims;
}

/// Where an axis of `[batch, channels, spatial axes...]`, which may count from the back, lies in channels-last order.
constexpr int64_t channels_last_axis(int64_t axis, int rank) {
    axis += axis < 0 ? rank : 0;
    if (axis == 1) {
        return rank - 1;
    }
    return axis == 0 ? 0 : axis - 1;
}

}  // namespace onnxlite::detail
