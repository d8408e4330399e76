// Operator sets for whole kinds of models. Each compiles faster, and makes a smaller program, than `AllOps`.
#pragma once

#include "onnxlite/ops/all.hpp"

namespace onnxlite {
namespace detail {

/// What exporters use for shapes, indices and arithmetic, whatever the model.
using EverydayOps =
    OpSet<ops::Abs, ops::Add, ops::And, ops::ArgMax, ops::Cast, ops::CastLike, ops::Clip, ops::Concat,
          ops::ConstantOfShape, ops::Div, ops::Equal, ops::Exp, ops::Expand, ops::Flatten, ops::Gather,
          ops::GatherElements, ops::Gemm, ops::Greater, ops::GreaterOrEqual, ops::IsNaN, ops::Less, ops::LessOrEqual,
          ops::Log, ops::MatMul, ops::Max, ops::Min, ops::Mul, ops::Neg, ops::Not, ops::Or, ops::Pow, ops::Reciprocal,
          ops::ReduceL2, ops::ReduceMax, ops::ReduceMean, ops::ReduceSum, ops::Relu, ops::Reshape, ops::Shape,
          ops::Sigmoid, ops::Slice, ops::Softmax, ops::Split, ops::Sqrt, ops::Squeeze, ops::Sub, ops::Sum, ops::Tanh,
          ops::TopK, ops::Transpose, ops::Unsqueeze, ops::Where>;

using NetworkOps = OpSet<
    EverydayOps, ops::Conv, ops::DequantizeLinear, ops::Dropout, ops::DynamicQuantizeLinear, ops::Erf, ops::GatherND,
    ops::Gelu, ops::LayerNormalization, ops::LogSoftmax, ops::MatMulInteger, ops::Mod, ops::Pad, ops::QuantizeLinear,
    ops::Range, ops::ReduceMin, ops::ReduceProd, ops::ScatterND, ops::Size, ops::Softplus, ops::Swish, ops::Tile,
    // What ONNX Runtime's optimiser makes of them.
    ops::BiasGelu, ops::FastGelu, ops::FusedConv, ops::FusedGemm, ops::FusedMatMul, ops::MicrosoftGelu, ops::QuickGelu>;

}  // namespace detail

/// Classification, detection, segmentation, OCR and upscaling, by convolutions or vision transformers; float and int8.
using VisionOps = OpSet<detail::NetworkOps, ops::AveragePool, ops::BatchNormalization, ops::Ceil, ops::ConvInteger,
                        ops::ConvTranspose, ops::DepthToSpace, ops::Elu, ops::Floor, ops::GlobalAveragePool,
                        ops::GlobalMaxPool, ops::GridSample, ops::GroupNormalization, ops::HardSigmoid, ops::HardSwish,
                        ops::ImageScaler, ops::InstanceNormalization, ops::LeakyRelu, ops::LRN, ops::MaxPool, ops::Mish,
                        ops::NonMaxSuppression, ops::NonZero, ops::PRelu, ops::QGemm, ops::QLinearAdd,
                        ops::QLinearAveragePool, ops::QLinearConcat, ops::QLinearConv, ops::QLinearGlobalAveragePool,
                        ops::QLinearLeakyRelu, ops::QLinearMatMul, ops::QLinearMul, ops::QLinearSigmoid,
                        ops::QLinearSoftmax, ops::Resize, ops::RoiAlign, ops::Round, ops::SpaceToDepth, ops::Upsample>;

/// Encoders and decoders of text, speech and images, with a cache or without; float, int8 and 4-bit weights.
using TransformerOps = OpSet<detail::NetworkOps, ops::Attention, ops::Cos, ops::CumSum, ops::DynamicQuantizeMatMul,
                             ops::Einsum, ops::GatherBlockQuantized, ops::GeGLU, ops::If, ops::MatMulIntegerToFloat,
                             ops::MatMulNBits, ops::RMSNormalization, ops::RotaryEmbedding, ops::Sign, ops::Sin,
                             ops::SwiGLU, ops::TensorScatter, ops::Trilu, detail::transformers_ops>;

/// What scikit-learn, XGBoost and LightGBM are converted to: all of ai.onnx.ml, and the vectorisers of text.
using ClassicalOps =
    OpSet<detail::EverydayOps, detail::ml_ops, ops::ArgMin, ops::CDist, ops::CumSum, ops::LpNormalization,
          ops::MurmurHash3, ops::OneHot, ops::ReduceL1, ops::ReduceLogSumExp, ops::ReduceMin, ops::ReduceSumSquare,
          ops::Scan, ops::Sign, ops::StringNormalizer, ops::TfIdfVectorizer, ops::Tokenizer>;

}  // namespace onnxlite
