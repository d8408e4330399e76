// The colours of a drawing: one for each family of operators, or a scale for time.
#pragma once

#include <string>

#include "onnxlite/toolkit/io/escape.hpp"

namespace onnxlite::detail {

struct DrawnFamily {
    const char* name;
    const char* colour;          ///< Light enough for black text.
    std::string_view operators;  ///< A name that ends in `*` stands for all that begin so.
};

/// The first that names an operator takes it, and the last takes the rest.
inline constexpr DrawnFamily drawn_families[] = {
    {"layer", "#9ec5f4",
     "Conv* DeformConv Gemm MatMul* Einsum LSTM GRU RNN Attention FlexAttention LinearAttention CausalConvWithState "
     "QLinearConv QLinearMatMul QGemm DynamicQuantizeLSTM DynamicQuantizeMatMul Tree* SVM* Linear* DFT STFT"},
    {"activation", "#f7b9a8",
     "Relu LeakyRelu PRelu ThresholdedRelu Elu Celu Selu Gelu Sigmoid Hard* Swish Mish Soft* LogSoftmax Tanh Erf Clip "
     "Shrink QLinearSigmoid QLinearLeakyRelu QLinearSoftmax"},
    {"normalization", "#a9dcb0",
     "BatchNormalization LayerNormalization InstanceNormalization GroupNormalization RMSNormalization LpNormalization "
     "MeanVarianceNormalization LRN Normalizer Scaler"},
    {"pooling", "#97dcdc",
     "MaxPool AveragePool LpPool Global* MaxUnpool MaxRoiPool RoiAlign Reduce* Arg* TopK Resize Upsample GridSample "
     "QLinearAveragePool QLinearGlobalAveragePool QLinearReduceMean"},
    {"arithmetic", "#f6df8f",
     "Add Sub Mul Div Mod Pow Sqrt Exp Log Neg Abs Sign Reciprocal Floor Ceil Round Min Max Mean Sum Cum* Sin* Cos* "
     "Tan Asin* Acos* Atan* Equal Less* Greater* And Or Xor Not Where Bit* Is* QLinearAdd QLinearMul QLinearWhere"},
    {"movement", "#ddd0bf",
     "Reshape Flatten Squeeze Unsqueeze Transpose Concat Split Slice Gather* Scatter* Pad Tile Expand Shape Size Range "
     "Constant* Identity Dropout DepthToSpace SpaceToDepth Compress NonZero OneHot Trilu QLinearConcat"},
    {"conversion", "#d2bdf2", "Cast* QuantizeLinear DequantizeLinear DynamicQuantizeLinear"},
    {"control", "#f3b6da", "If Loop Scan Sequence* Optional* SplitToSequence ConcatFromSequence"},
    {"other", "#cfd4da", "*"},
};

ONNXLITE_LAZY const DrawnFamily& drawn_family_of(std::string_view op_type) {
    const DrawnFamily* family = drawn_families;
    for (std::string_view rest = family->operators;; rest = rest.empty() ? (++family)->operators : rest) {
        const std::string_view name = rest.substr(0, rest.find(' '));
        if (name == op_type || (name.ends_with('*') && op_type.starts_with(name.substr(0, name.size() - 1)))) {
            return *family;
        }
        rest.remove_prefix(name.size() < rest.size() ? name.size() + 1 : name.size());
    }
}

/// From pale yellow at 0 to red at 1.
ONNXLITE_LAZY std::string heat_colour(double heat) {
    const auto channel = [heat](double cold, double hot) { return static_cast<uint32_t>(cold + heat * (hot - cold)); };
    std::string colour;
    append_hex(colour, "#", channel(255, 245) << 16 | channel(247, 85) << 8 | channel(205, 60), 6);
    return colour;
}

}  // namespace onnxlite::detail
