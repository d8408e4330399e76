// The second half of a transposed convolution. A product has given each input pixel's contribution to every tap of
// its window; this adds those into the channels-last image.
#pragma once

#include <algorithm>

#include "onnxlite/backends/cpu/product/product_block.hpp"
#include "onnxlite/ops/loops/slide.hpp"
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

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/overlap_add.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
