// Convolutions.
#pragma once

#include "onnxlite/ops/conv/channels_last_conv.hpp"
#include "onnxlite/ops/conv/conv.hpp"
#include "onnxlite/ops/conv/conv_transpose.hpp"
#include "onnxlite/ops/conv/overlap_add.hpp"

namespace onnxlite::detail {

using conv_ops = OpSet<ops::Conv, ops::ConvTranspose, ChannelsLastConv, OverlapAdd, PackFilter, ScaleChannels>;

}  // namespace onnxlite::detail
