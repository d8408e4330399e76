// Dequantises, pools and quantises channels-last images of bytes in one pass.
#pragma once

#include "onnxlite/backends/cpu/integer/quantize.hpp"
#include "onnxlite/backends/cpu/pool/pool.hpp"

namespace onnxlite::detail {

struct BytePoolArgs {
    Slide slide;
    int64_t channels = 0;
    Pooling kind = Pooling::Max;
    ByteCoding from;
    ByteCoding to;
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/pool/byte_pool.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
