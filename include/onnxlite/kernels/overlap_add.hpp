// The second half of a transposed convolution. A product has given each input pixel's contribution to every tap of
// its window; this adds those into the channels-last image.
#pragma once

#include <algorithm>

#include "onnxlite/kernels/product_block.hpp"
#include "onnxlite/kernels/slide.hpp"
#include "onnxlite/platform/workers.hpp"

namespace onnxlite::detail {

struct OverlapAddArgs {
    Slide slide = {};  ///< Over the result: its `in` sizes are the result's, and its `out` sizes the contributions'.
    int64_t groups = 1;
    int64_t channels = 0;                  ///< Per group.
    const float* contributions = nullptr;  ///< `[pixel][group][tap][channel]`.
    ProductOutput out = {};
    Workers workers = {};
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/kernels/overlap_add.inl"
#include "onnxlite/kernels/for_each_isa.inl"
