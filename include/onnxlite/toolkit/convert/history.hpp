// What each opset of the default domain added. scripts/opset_history.py writes this file from ONNX's schemas.
#pragma once

#include "onnxlite/ops/api/schema.hpp"

// clang-format off
namespace onnxlite::detail::history {

struct NewOperators {
    int version;
    std::string_view operators;  ///< Separated by spaces, as in all these tables.
};

struct NewAttribute {
    int version;
    std::string_view name;
    std::string_view fallback;  ///< Its default, if that is an integer or a text.
    std::string_view operators;
};

struct NewOperands {
    int version;
    size_t inputs_before;
    size_t outputs_before;
    std::string_view operators;
};

/// "Op" if no operand of the operator could have these types before; "Op:1" if it is only input 1 that could not,
/// and "Op>0" for output 0.
struct NewTypes {
    int version;
    TypeSet types;
    std::string_view operators;
};

using enum DataType;

inline constexpr NewAttribute new_attributes[] = {
    {2, "pads", "", "Pad"},
    {3, "linear_before_reset", "0", "GRU"},
    {7, "count_include_pad", "0", "AveragePool"},
    {7, "scales", "", "Upsample"},
    {8, "storage_order", "0", "MaxPool"},
    {9, "scan_input_axes", "", "Scan"},
    {9, "scan_input_directions", "", "Scan"},
    {9, "scan_output_axes", "", "Scan"},
    {9, "scan_output_directions", "", "Scan"},
    {10, "ceil_mode", "0", "AveragePool MaxPool"},
    {10, "dilations", "", "MaxPool"},
    {11, "coordinate_transformation_mode", "half_pixel", "Resize"},
    {11, "cubic_coeff_a", "", "Resize"},
    {11, "exclude_outside", "0", "Resize"},
    {11, "extrapolation_value", "", "Resize"},
    {11, "largest", "1", "TopK"},
    {11, "mode", "DCR", "DepthToSpace"},
    {11, "nearest_mode", "round_prefer_floor", "Resize"},
    {11, "sorted", "1", "TopK"},
    {11, "sparse_value", "", "Constant"},
    {12, "batch_dims", "0", "GatherND"},
    {12, "seed", "", "Dropout"},
    {12, "select_last_index", "0", "ArgMax ArgMin"},
    {12, "value_float", "", "Constant"},
    {12, "value_floats", "", "Constant"},
    {12, "value_int", "", "Constant"},
    {12, "value_ints", "", "Constant"},
    {12, "value_string", "", "Constant"},
    {12, "value_strings", "", "Constant"},
    {13, "axis", "1", "DequantizeLinear QuantizeLinear"},
    {13, "noop_with_empty_axes", "0", "ReduceSum"},
    {14, "allowzero", "0", "Reshape"},
    {14, "layout", "0", "GRU LSTM RNN"},
    {14, "training_mode", "0", "BatchNormalization"},
    {15, "end", "", "Shape"},
    {15, "start", "0", "Shape"},
    {16, "coordinate_transformation_mode", "half_pixel", "RoiAlign"},
    {16, "reduction", "none", "ScatterElements ScatterND"},
    {18, "antialias", "0", "Resize"},
    {18, "axes", "", "Resize"},
    {18, "ceil_mode", "0", "LpPool"},
    {18, "dilations", "", "LpPool"},
    {18, "keep_aspect_ratio_policy", "stretch", "Resize"},
    {18, "noop_with_empty_axes", "0",
     "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSumSquare"},
    {18, "num_outputs", "", "Split"},
    {19, "dilations", "", "AveragePool"},
    {19, "saturate", "1", "Cast CastLike QuantizeLinear"},
    {21, "block_size", "0", "DequantizeLinear QuantizeLinear"},
    {21, "output_dtype", "0", "QuantizeLinear"},
    {21, "stash_type", "1", "GroupNormalization"},
    {23, "output_dtype", "0", "DequantizeLinear"},
    {23, "precision", "0", "QuantizeLinear"},
    {24, "round_mode", "up", "Cast CastLike"},
    {25, "left_window_size", "-1", "Attention"},
    {25, "right_window_size", "-1", "Attention"},
    {27, "stash_type", "1", "Range"},
    {28, "mode", "DCR", "SpaceToDepth"},
    {29, "alpha", "", "HammingWindow"},
    {29, "beta", "", "HammingWindow"},
    {29, "dilation", "1", "CausalConvWithState"},
    {29, "epsilon", "", "MeanVarianceNormalization"},
    {29, "v_num_heads", "0", "LinearAttention"},
};

inline constexpr NewOperands new_operands[] = {
    {5, 1, 1, "Reshape"},
    {8, 1, 1, "MaxPool"},
    {9, 1, 1, "Upsample"},
    {10, 1, 1, "Slice"},
    {10, 1, 2, "TopK"},
    {11, 1, 1, "Clip Pad"},
    {11, 2, 1, "Resize"},
    {12, 1, 2, "Dropout"},
    {13, 1, 1, "ReduceSum Squeeze Unsqueeze"},
    {13, 1, 2147483647, "Split"},
    {18, 1, 1,
     "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSumSquare"},
    {18, 3, 1, "Pad"},
    {20, 2, 1, "DFT"},
    {24, 6, 4, "Attention"},
    {29, 6, 2, "LinearAttention"},
};

inline constexpr NewOperators new_operators[] = {
    {1,
     "Abs Add And ArgMax ArgMin AveragePool BatchNormalization Cast Ceil Clip Concat Constant Conv ConvTranspose "
     "DepthToSpace Div Dropout Elu Equal Exp Flatten Floor GRU Gather Gemm GlobalAveragePool GlobalLpPool "
     "GlobalMaxPool Greater HardSigmoid Hardmax Identity If InstanceNormalization LRN LSTM LeakyRelu Less Log "
     "LogSoftmax Loop LpNormalization LpPool MatMul Max MaxPool MaxRoiPool Mean Min Mul Neg Not Or PRelu Pad Pow "
     "RNN RandomNormal RandomNormalLike RandomUniform RandomUniformLike Reciprocal ReduceL1 ReduceL2 ReduceLogSum "
     "ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Relu Reshape Selu Shape "
     "Sigmoid Size Slice Softmax Softplus Softsign SpaceToDepth Split Sqrt Squeeze Sub Sum Tanh Tile TopK "
     "Transpose Unsqueeze Upsample Xor"},
    {7, "Acos Asin Atan Cos Multinomial Sin Tan"},
    {8, "Expand Scan"},
    {9,
     "Acosh Asinh Atanh Compress ConstantOfShape Cosh Erf EyeLike IsNaN MaxUnpool MeanVarianceNormalization "
     "NonZero OneHot Scatter Shrink Sign Sinh TfIdfVectorizer Where"},
    {10,
     "ConvInteger DequantizeLinear IsInf MatMulInteger Mod NonMaxSuppression QLinearConv QLinearMatMul "
     "QuantizeLinear Resize ReverseSequence RoiAlign StringNormalizer ThresholdedRelu"},
    {11,
     "BitShift ConcatFromSequence CumSum Det DynamicQuantizeLinear GatherElements GatherND Range Round "
     "ScatterElements ScatterND SequenceAt SequenceConstruct SequenceEmpty SequenceErase SequenceInsert "
     "SequenceLength SplitToSequence Unique"},
    {12, "Celu Einsum GreaterOrEqual LessOrEqual NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss"},
    {14, "HardSwish Trilu"},
    {15, "Bernoulli CastLike Optional OptionalGetElement OptionalHasElement"},
    {16, "GridSample"},
    {17, "BlackmanWindow DFT HammingWindow HannWindow LayerNormalization MelWeightMatrix STFT SequenceMap"},
    {18, "BitwiseAnd BitwiseNot BitwiseOr BitwiseXor CenterCropPad Col2Im GroupNormalization Mish"},
    {19, "DeformConv"},
    {20, "AffineGrid Gelu ImageDecoder RegexFullMatch StringConcat StringSplit"},
    {23, "Attention RMSNormalization RotaryEmbedding"},
    {24, "Swish TensorScatter"},
    {26, "BitCast CumProd"},
    {27, "CausalConvWithState LinearAttention"},
    {28, "SwiGLU"},
    {29, "DequantizePacked Expm1 GeGLU GroupedMatMul Log1p LogCumSumExp Pack Unpack"},
};

inline constexpr NewTypes new_types[] = {
    {2, Bool | Complex128 | Complex64 | Int16 | Int32 | Int64 | Int8 | String | UInt16 | UInt32 | UInt64 | UInt8,
     "Split"},
    {4, Bool | Complex128 | Complex64 | Int16 | Int32 | Int64 | Int8 | String | UInt16 | UInt32 | UInt64 | UInt8,
     "Concat"},
    {5, Bool | Complex128 | Complex64 | Int16 | Int32 | Int64 | Int8 | String | UInt16 | UInt32 | UInt64 | UInt8,
     "Reshape"},
    {6, Int16 | Int32 | Int64 | Int8 | UInt16 | UInt32 | UInt64 | UInt8, "Abs"},
    {6, Int16 | Int32 | Int64 | Int8, "Neg"},
    {6, Int32 | Int64 | UInt32 | UInt64, "Add Div Mul Sub"},
    {7, Complex128 | Complex64 | Int16 | Int8 | String | UInt16 | UInt32 | UInt64 | UInt8, "Upsample"},
    {9, Bool | Complex128 | Complex64 | Int16 | Int32 | Int64 | Int8 | String | UInt16 | UInt32 | UInt64 | UInt8,
     "Constant Flatten"},
    {9, Int16 | Int32 | Int64 | Int8 | UInt16 | UInt32 | UInt64 | UInt8, "Greater Less"},
    {9, Int32 | Int64 | UInt32 | UInt64, "Gemm MatMul PRelu"},
    {9, String, "Cast"},
    {10, Bool, "Dropout"},
    {11, Double | Float | Float16 | Int16 | Int8 | UInt16 | UInt32 | UInt64 | UInt8, "Equal"},
    {11, Int16 | Int32 | Int64 | Int8 | UInt16 | UInt32 | UInt64 | UInt8, "Pad"},
    {11, Int16 | Int32 | Int8 | UInt16 | UInt32 | UInt64 | UInt8, "TopK"},
    {11, Int64, "TopK:0 TopK>0"},
    {12, Int16 | Int32 | Int64 | Int8 | UInt16 | UInt32 | UInt64 | UInt8, "Clip Max Min Pow"},
    {12, Int8 | UInt8, "MaxPool ReduceMax ReduceMin"},
    {13, BFloat16 | Bool | Complex128 | Complex64 | String, "Pad"},
    {13, BFloat16,
     "Abs Add ArgMax ArgMin Cast Ceil Clip Concat Constant DepthToSpace Div Dropout Equal Erf Exp Expand Flatten "
     "Floor Gather GatherElements GatherND Gemm Greater Hardmax Identity IsNaN LRN Less Log LogSoftmax MatMul Max "
     "Mean MeanVarianceNormalization Min Mod Mul Neg NonZero Pow Reciprocal ReduceL1 ReduceL2 ReduceLogSum "
     "ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Relu Reshape Resize "
     "ScatterElements ScatterND Shape Sigmoid Sign Size Slice Softmax SoftmaxCrossEntropyLoss SpaceToDepth Split "
     "Sqrt Squeeze Sub Sum Tanh Tile Transpose Unsqueeze"},
    {13, Sequence, "If Loop"},
    {14, BFloat16 | Float16, "CumSum"},
    {14, BFloat16, "BatchNormalization"},
    {14, Int16 | Int32 | Int64 | Int8, "Relu"},
    {14, Int16 | Int8 | UInt16 | UInt8, "Add Div Mul Sub"},
    {14, Sequence, "Identity"},
    {15, BFloat16, "Pow:1"},
    {16, BFloat16 | Optional, "If Loop"},
    {16, BFloat16, "GreaterOrEqual LeakyRelu LessOrEqual PRelu Scan Where"},
    {16, Optional, "Identity"},
    {18, Bool | Complex128 | Complex64 | Double | Float | Float16 | Int16 | Int32 | Int64 | Int8 | Sequence | String
     | UInt16 | UInt32 | UInt64 | UInt8, "OptionalGetElement:0"},
    {18, Bool, "OptionalHasElement:0"},
    {18, Complex128 | Complex64 | Double | Float | Float16 | Int16 | Int32 | Int64 | Int8 | Sequence | String |
     UInt16 | UInt32 | UInt64 | UInt8, "OptionalHasElement"},
    {19, BFloat16 | Float16 | Float8E4M3FN | Float8E4M3FNUZ | Float8E5M2 | Float8E5M2FNUZ,
     "DequantizeLinear QuantizeLinear"},
    {19, Float8E4M3FN | Float8E4M3FNUZ | Float8E5M2 | Float8E5M2FNUZ,
     "Cast CastLike Constant Identity If Loop Reshape Scan Shape Size"},
    {19, Int32, "QuantizeLinear:1"},
    {19, String, "Equal"},
    {20, BFloat16 | Float16 | Float8E4M3FN | Float8E4M3FNUZ | Float8E5M2 | Float8E5M2FNUZ, "IsInf"},
    {20, BFloat16 | Float8E4M3FN | Float8E4M3FNUZ | Float8E5M2 | Float8E5M2FNUZ, "ConstantOfShape"},
    {20, Bool, "ReduceMax ReduceMin"},
    {20, Float8E4M3FN | Float8E4M3FNUZ | Float8E5M2 | Float8E5M2FNUZ, "IsNaN"},
    {21, BFloat16 | Float16 | Float8E4M3FN | Float8E4M3FNUZ | Float8E5M2 | Float8E5M2FNUZ, "QLinearMatMul"},
    {21, Float8E4M3FN | Float8E4M3FNUZ | Float8E5M2 | Float8E5M2FNUZ | Int4 | UInt4,
     "Flatten Pad Squeeze Transpose Unsqueeze"},
    {21, Int16 | Int4 | UInt16 | UInt4, "DequantizeLinear QuantizeLinear"},
    {21, Int4 | UInt4, "Cast CastLike Constant ConstantOfShape Identity If Loop Reshape Scan Shape Size"},
    {22, BFloat16,
     "Acos Acosh Asin Asinh Atan Atanh AveragePool Bernoulli:0 Conv ConvTranspose Cos Cosh DeformConv Det "
     "Dropout:1 Elu EyeLike GRU GlobalAveragePool GlobalLpPool GlobalMaxPool GridSample HardSigmoid HardSwish "
     "InstanceNormalization LSTM LpNormalization LpPool MaxPool MaxRoiPool MaxUnpool Mish Multinomial "
     "NegativeLogLikelihoodLoss RNN RandomNormal RandomNormalLike RandomUniform RandomUniformLike RoiAlign Round "
     "Selu Sin Sinh Softplus Softsign Tan ThresholdedRelu"},
    {22, Float8E4M3FN | Float8E4M3FNUZ | Float8E5M2 | Float8E5M2FNUZ, "Dropout"},
    {23, Float4E2M1,
     "Cast CastLike Constant ConstantOfShape DequantizeLinear Flatten Identity If Loop Pad QuantizeLinear Reshape "
     "Scan Shape Size Squeeze Transpose Unsqueeze"},
    {24, BFloat16, "SplitToSequence TopK"},
    {24, Float8E8M0,
     "Cast CastLike Constant ConstantOfShape DequantizeLinear Flatten Identity If Loop Pad QuantizeLinear Reshape "
     "Scan Shape Size Squeeze Transpose Unsqueeze"},
    {25, Int2 | UInt2,
     "Cast CastLike Constant ConstantOfShape DequantizeLinear Flatten Identity If Loop Pad QuantizeLinear Reshape "
     "Scan Shape Size Squeeze Transpose Unsqueeze"},
    {27, BFloat16 | Float16, "Range"},
    {28, BFloat16 | Double | Float16, "Celu"},
    {28, BFloat16 | Float4E2M1 | Float6E2M3 | Float6E3M2 | Float8E4M3FN | Float8E4M3FNUZ | Float8E5M2 |
     Float8E5M2FNUZ | Float8E8M0 | Int2 | Int4 | UInt2 | UInt4, "Optional OptionalGetElement OptionalHasElement"},
    {28, BFloat16, "Compress Einsum OneHot ReverseSequence Unique"},
    {28, Float6E2M3 | Float6E3M2, "Cast DequantizeLinear QuantizeLinear"},
    {28, Int16 | Int32 | Int64 | Int8, "BitShift"},
    {29, Int32, "GatherND:1 ScatterND:1"},
};

}  // namespace onnxlite::detail::history
// clang-format on
