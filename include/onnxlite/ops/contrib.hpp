// What ONNX Runtime's optimiser and the converters write beyond standard ONNX.
#pragma once

#include "onnxlite/ops/contrib/crop_and_resize.hpp"
#include "onnxlite/ops/contrib/forerunners.hpp"
#include "onnxlite/ops/contrib/fused_layers.hpp"
#include "onnxlite/ops/contrib/gelu.hpp"
#include "onnxlite/ops/contrib/inverse.hpp"
#include "onnxlite/ops/contrib/murmur_hash.hpp"
#include "onnxlite/ops/contrib/other_layers.hpp"
#include "onnxlite/ops/contrib/retired.hpp"
#include "onnxlite/ops/contrib/time_warping.hpp"

namespace onnxlite::detail {

using contrib_ops =
    OpSet<ops::Affine, ops::Crop, ops::DynamicSlice, ops::ImageScaler, ops::MemcpyFromHost, ops::MemcpyToHost,
          ops::ParametricSoftplus, ops::Scale, ops::ScaledTanh,
          // com.microsoft
          ops::BiasGelu, ops::CDist, ops::ConvTransposeWithDynamicPads, ops::CropAndResize, ops::DynamicTimeWarping,
          ops::ExpandDims, ops::FastGelu, ops::FusedConv, ops::FusedGemm, ops::FusedMatMul, ops::Inverse,
          ops::MatMulInteger16, ops::MicrosoftGatherND, ops::MicrosoftGelu, ops::MicrosoftGridSample, ops::MicrosoftPad,
          ops::MicrosoftRange, ops::MicrosoftTrilu, ops::MicrosoftUnique, ops::MurmurHash3, ops::NhwcMaxPool,
          ops::QuickGelu, ops::TransposeMatMul, ops::UnfoldTensor>;

}  // namespace onnxlite::detail
