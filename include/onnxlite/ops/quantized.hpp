// Quantisation, and operators on quantised tensors.
#pragma once

#include "onnxlite/ops/quantized/blocked_weights.hpp"
#include "onnxlite/ops/quantized/convolutions.hpp"
#include "onnxlite/ops/quantized/dequantize_linear.hpp"
#include "onnxlite/ops/quantized/dequantize_packed.hpp"
#include "onnxlite/ops/quantized/dynamic_quantize_linear.hpp"
#include "onnxlite/ops/quantized/dynamic_quantize_lstm.hpp"
#include "onnxlite/ops/quantized/integer_conv.hpp"
#include "onnxlite/ops/quantized/integer_matmul.hpp"
#include "onnxlite/ops/quantized/pack.hpp"
#include "onnxlite/ops/quantized/products.hpp"
#include "onnxlite/ops/quantized/qlinear_along_axes.hpp"
#include "onnxlite/ops/quantized/qlinear_elementwise.hpp"
#include "onnxlite/ops/quantized/quantize_linear.hpp"

namespace onnxlite::detail {

using quantized_ops =
    OpSet<ops::QuantizeLinear, ops::DequantizeLinear, ops::DynamicQuantizeLinear, ops::ConvInteger, ops::QLinearConv,
          ops::MatMulInteger, ops::QLinearMatMul, ops::DequantizePacked, ops::Pack, ops::Unpack,
          // com.microsoft
          ops::MicrosoftQuantizeLinear, ops::MicrosoftDequantizeLinear, ops::MicrosoftQLinearConv, ops::QGemm,
          ops::MatMulIntegerToFloat, ops::DynamicQuantizeMatMul, ops::QLinearAdd, ops::QLinearMul, ops::QLinearSigmoid,
          ops::QLinearLeakyRelu, ops::QLinearWhere, ops::QLinearAveragePool, ops::QLinearGlobalAveragePool,
          ops::QLinearReduceMean, ops::QLinearSoftmax, ops::QLinearConcat, ops::MatMulNBits, ops::MatMulBnb4,
          ops::GatherBlockQuantized, ops::DynamicQuantizeLSTM,
          // Internal
          IntegerConv, IntegerMatMul, UnpackBits, QuantizedLstmSteps>;

}  // namespace onnxlite::detail
