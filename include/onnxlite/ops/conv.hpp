// Convolutions.
#pragma once

#include "onnxlite/backends/cpu/conv/channels_last_conv.hpp"
#include "onnxlite/backends/cpu/conv/channels_last_overlap.hpp"
#include "onnxlite/ops/conv/conv.hpp"
#include "onnxlite/ops/conv/conv_transpose.hpp"

namespace onnxlite::detail {

using conv_ops = OpSet<ops::Conv, ops::ConvTranspose, ChannelsLastConv, OverlapAdd, PackFilter, ScaleChannels>;

}  // namespace onnxlite::detail
