// Conversions between element types.
#pragma once

#include "onnxlite/ops/cast/cast.hpp"
#include "onnxlite/ops/cast/text.hpp"

namespace onnxlite::detail {

using cast_ops = OpSet<ops::Cast, ops::CastLike, ops::BitCast, FormatNumbers, ParseNumbers>;

}  // namespace onnxlite::detail
