// Dequantises, pools and quantises channels-last images of bytes in one pass.
#pragma once

#include "onnxlite/kernels/pool.hpp"
#include "onnxlite/kernels/quantize.hpp"

namespace onnxlite::detail {

struct BytePoolArgs {
    Slide slide;
    int64_t channels = 0;
    Pooling kind = Pooling::Max;
    ByteCoding from;
    ByteCoding to;
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/kernels/byte_pool.inl"
#include "onnxlite/kernels/for_each_isa.inl"
