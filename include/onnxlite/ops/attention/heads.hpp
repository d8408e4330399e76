// What Attention and its fused form share: operands as [batch, head, row, column].
#pragma once

#include "onnxlite/ops/loops/attention_plan.hpp"
#include "onnxlite/ops/shared/broadcast.hpp"

namespace onnxlite::detail {

/// From the strides along at most four axes, which line up at the back.
constexpr HeadStrides head_strides(const Shape& strides) {
    const auto from_back = [&](int back) { return back <= strides.rank() ? strides[strides.rank() - back] : 0; };
    return {from_back(4), from_back(3), from_back(2), from_back(1)};
}

}  // namespace onnxlite::detail
