// Every change between opsets that needs more than the tables of history.hpp and moved_attributes.hpp.
#pragma once

#include "onnxlite/toolkit/convert/image_rules.hpp"
#include "onnxlite/toolkit/convert/late_rules.hpp"
#include "onnxlite/toolkit/convert/numeric_rules.hpp"
#include "onnxlite/toolkit/convert/written_out_layers.hpp"

namespace onnxlite::detail::opset_rules {

/// `up` turns a node of the opset before `version` into one of `version`, and `down` does the reverse. Either may be
/// null. What a rule leaves in place and the other opset lacks is refused afterwards.
struct Rule {
    int version;
    std::string_view operators;
    void (*up)(NodeRewriter&);
    void (*down)(NodeRewriter&);
};

ONNXLITE_LAZY std::span<const Rule> all() {
    static constexpr Rule rules[] = {
        {2, "GlobalLpPool LpPool", lp_pool_up_2, lp_pool_down_2},
        {2, "Pad", pad_up_2, pad_down_2},
        {2, "Split", split_up_2, nullptr},
        {4, "Concat", concat_up_4, nullptr},
        {6, "BatchNormalization", nullptr, batch_normalization_down_6},
        {6, "Cast", cast_up_6, cast_down_6},
        {6, "Selu", selu_up_6, selu_down_6},
        {6, "Tile", tile_up_6, tile_down_6},
        {7, "Add And Div Equal Greater Less Mul Or Pow Sub Xor", broadcast_up_7, broadcast_down_7},
        {7, "BatchNormalization Dropout GRU Gemm LSTM RNN", modes_up_7, modes_down_7},
        {7, "PRelu", prelu_up_7, prelu_down_7},
        {7, "Upsample", upsample_up_7, upsample_down_7},
        {8, "Expand", nullptr, write_out_expand},
        {8, "Max Mean Min Sum", nullptr, variadic_down_8},
        {9, "BatchNormalization", batch_normalization_up_9, nullptr},
        {9, "ConstantOfShape", nullptr, write_out_constant_of_shape},
        {9, "Constant", nullptr, constant_down},
        {9, "MeanVarianceNormalization", mean_variance_up_9, nullptr},
        {9, "Scan", scan_up_9, scan_down_9},
        {10, "AveragePool MaxPool", nullptr, pool_ceil_mode_down},
        {10, "Dropout", dropout_mask_10, dropout_mask_10},
        {10, "MaxPool", nullptr, pool_dilations_down},
        {10, "Resize", nullptr, resize_down_10},
        {10, "Slice", nullptr, slice_down_10},
        {10, "ThresholdedRelu", nullptr, write_out_thresholded_relu},
        {10, "Upsample", upsample_up_10, nullptr},
        {11,
         "ArgMax ArgMin Compress Concat Flatten Gather Hardmax LogSoftmax OneHot ReduceSum ScatterElements Softmax "
         "Split "
         "Squeeze TopK Unsqueeze",
         nullptr, negative_axes_down_11},
        {11, reductions_with_late_axes, nullptr, negative_axes_down_11},
        {11, "Clip", nullptr, clip_down_11},
        {11, "Constant", nullptr, constant_down},
        {11, "DepthToSpace", nullptr, depth_to_space_down_11},
        {11, "Equal", nullptr, equal_down_11},
        {11, "Gather", nullptr, gather_down_11},
        {11, "Gemm", nullptr, gemm_down_11},
        {11, "OneHot", one_hot_up_11, one_hot_down_11},
        {11, "Range", nullptr, write_out_range},
        {11, "Resize", resize_up_11, resize_down_11},
        {11, "Scatter", scatter_up_11, nullptr},
        {11, "ScatterElements", nullptr, scatter_down_11},
        {11, "Slice", nullptr, slice_down_11},
        {11, "TopK", nullptr, top_k_down_11},
        {12, "Celu", nullptr, write_out_celu},
        {12, "Clip Max Min", nullptr, integer_extremes_down_12},
        {12, "Constant", nullptr, constant_down},
        {12, "Dropout", nullptr, dropout_down_12},
        {12, "GreaterOrEqual LessOrEqual", nullptr, write_out_or_equal},
        {12, "Pow", nullptr, pow_down_12},
        {13, "DequantizeLinear QuantizeLinear", nullptr, quantization_down_13},
        {13, "Erf", erf_up_13, nullptr},
        {13, "Hardmax LogSoftmax Softmax", softmax_up_13, softmax_down_13},
        {13, "ReduceSum", nullptr, reduction_down},
        {13, "Resize", resize_up_13, resize_down_13},
        {14, "BatchNormalization", batch_normalization_up_14, batch_normalization_down_15},
        {14, "GRU LSTM RNN", nullptr, recurrent_layout_down_14},
        {14, "HardSwish", nullptr, write_out_hard_swish},
        {14, "Relu", nullptr, integer_relu_down_14},
        {14, "Reshape", nullptr, reshape_down_14},
        {14, "Trilu", nullptr, write_out_trilu},
        {15, "BatchNormalization", nullptr, batch_normalization_down_15},
        {15, "CastLike", nullptr, write_out_cast_like},
        {15, "Shape", nullptr, shape_down_15},
        {16, "RoiAlign", roi_align_up_16, roi_align_down_16},
        {17, "LayerNormalization", nullptr, write_out_layer_normalization},
        {18, reductions_with_late_axes, nullptr, reduction_down},
        {18, "GroupNormalization", nullptr, write_out_first_group_normalization},
        {18, "LpPool", nullptr, pool_dilations_down},
        {18, "Mish", nullptr, write_out_mish},
        {18, "OptionalGetElement OptionalHasElement", nullptr, optional_down_18},
        {18, "Pad", nullptr, pad_down_18},
        {18, "Resize", nullptr, resize_down_18},
        {18, "Split", split_up_18, split_down_18},
        {19, "AveragePool", nullptr, pool_dilations_down},
        {19, "Cast CastLike QuantizeLinear", nullptr, drop_attributes_of_new_types},
        {19, "QuantizeLinear", quantize_in_type_of_scale, nullptr},
        {20, "DFT", dft_up_20, dft_down_20},
        {20, "Gelu", nullptr, write_out_gelu},
        {20, "GridSample", grid_sample_up_20, grid_sample_down_20},
        {21, "GroupNormalization", write_out_first_group_normalization, group_normalization_down_21},
        {21, "QuantizeLinear", nullptr, quantize_down_21},
        {22, "AveragePool LpPool MaxPool", nullptr, pool_down_22},
        {23, "Attention", nullptr, write_out_attention},
        {23, "DequantizeLinear", nullptr, dequantize_down_23},
        {23, "QuantizeLinear", nullptr, quantize_in_type_of_scale},
        {23, "RMSNormalization", nullptr, write_out_layer_normalization},
        {23, "RotaryEmbedding", nullptr, write_out_rotary_embedding},
        {24, "Attention", nullptr, attention_down_24},
        {24, "Cast CastLike", nullptr, drop_attributes_of_new_types},
        {24, "Swish", nullptr, write_out_swish},
        {24, "TensorScatter", nullptr, write_out_tensor_scatter},
        {25, "Attention", nullptr, attention_down_25},
        {27, "Range", nullptr, drop_attributes_of_new_types},
        {28, "Mod", nullptr, mod_down_28},
        {28, "ReduceLogSum ReduceLogSumExp", log_reduction_up_28, nullptr},
        {28, "SpaceToDepth", nullptr, space_to_depth_down_28},
        {28, "SwiGLU", nullptr, write_out_gated_activation},
        {29, "Expm1", nullptr, write_out_expm1},
        {29, "GatherND ScatterND", nullptr, wide_indices_down_29},
        {29, "GeGLU", nullptr, write_out_gated_activation},
        {29, "Gemm", nullptr, gemm_down_29},
        {29, "GroupedMatMul", nullptr, write_out_grouped_matmul},
        {29, "HammingWindow", hamming_up_29, hamming_down_29},
        {29, "Log1p", nullptr, write_out_log1p},
        {29, "MeanVarianceNormalization", nullptr, mean_variance_down_29},
    };
    return rules;
}

}  // namespace onnxlite::detail::opset_rules
