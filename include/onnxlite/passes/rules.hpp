// The order of the optional rewrites. Each sweep visits every node once, so rules that do not depend on one
// another's results share a sweep. A rule is compiled only into operator sets that have the operator beside it.
#pragma once

#include "onnxlite/backends/cpu/conv/fuse_epilogue.hpp"
#include "onnxlite/backends/cpu/conv/read_in_place.hpp"
#include "onnxlite/backends/cpu/conv/unstrided_conv_transpose.hpp"
#include "onnxlite/backends/cpu/elementwise/fuse_chains.hpp"
#include "onnxlite/backends/cpu/integer/pack_and_fuse.hpp"
#include "onnxlite/backends/cpu/layout/delay_squeeze.hpp"
#include "onnxlite/backends/cpu/layout/sink_channel_shuffle.hpp"
#include "onnxlite/backends/cpu/layout/sink_layout.hpp"
#include "onnxlite/backends/cpu/movement/constant_indices.hpp"
#include "onnxlite/backends/cpu/product/make_linear.hpp"
#include "onnxlite/backends/cpu/recurrent/make_packed_layer.hpp"
#include "onnxlite/passes/fold_quantization.hpp"
#include "onnxlite/passes/quantize_earlier.hpp"
#include "onnxlite/passes/recognize_activations.hpp"
#include "onnxlite/passes/recognize_attention.hpp"
#include "onnxlite/passes/recognize_normalization.hpp"
#include "onnxlite/passes/recognize_one_hot_product.hpp"
#include "onnxlite/passes/simplify.hpp"

namespace onnxlite::detail {

inline constexpr ListedRule all_rules[] = {
    // Simplify: what does nothing, or can be said in fewer nodes.
    {1, merge_transposes, "Transpose"},
    {1, merge_reshapes},
    {1, remove_idle_move},
    {1, remove_idle_arithmetic},
    {1, unstrided_conv_transpose_to_conv, "ConvTranspose"},

    // Integer kernels for quantised graphs.
    {2, fold_dequantized_operands, "DequantizeLinear"},
    {2, fold_into_integer_product, "onnxlite.IntegerMatMul"},
    {2, quantize_earlier, "QuantizeLinear"},

    // Recognise functions that exporters spell out.
    {3, recognize_normalization, "onnxlite.FusedNormalization"},
    {3, recognize_attention, "onnxlite.FusedAttention"},
    {3, merge_attention_heads, "onnxlite.FusedAttention"},
    {4, recognize_activations, "onnxlite.Activations"},
    {4, recognize_one_hot_product, "onnxlite.MatchingRows"},

    // Convolutions and their layout.
    {5, delay_squeeze, "Squeeze"},
    {5, merge_reshapes},
    {6, fold_pad_into_conv, "Pad"},
    {6, fold_normalization_into_conv, "BatchNormalization"},
    {6, fold_arithmetic_into_conv, "Conv"},
    {7, pack_integer_product, "onnxlite.IntegerMatMul"},
    {7, fuse_after_integer_product, "onnxlite.PackedIntegerProduct"},
    {7, fuse_byte_pool, "onnxlite.BytePool"},
    {7, sink_past_quantization, "QuantizeLinear"},
    {7, conv_to_channels_last, "Conv"},
    {7, conv_transpose_to_channels_last, "ConvTranspose"},
    {7, pool_to_channels_last, "onnxlite.ChannelsLastPool"},
    {7, global_pool_to_channels_last, "onnxlite.ChannelsLastGlobalPool"},
    {7, sink_past_single_input, "Transpose"},
    {7, sink_past_broadcast, "Transpose"},
    {7, sink_past_channel_shuffle, "Gather"},
    {7, fuse_conv_epilogue, "onnxlite.ChannelsLastConv"},
    {8, read_image_channels_first, "onnxlite.ChannelsLastConv"},
    {8, read_conv_operands_in_place, "onnxlite.ChannelsLastConv"},

    // Matrix products.
    {9, make_linear, "onnxlite.Linear"},
    {9, absorb_into_linear, "onnxlite.Linear"},
    {10, pack_recurrent, "onnxlite.PackedRecurrent"},

    // Chains of element-wise nodes that no producer has absorbed.
    {11, fuse_element_chains, "onnxlite.ElementChain"},

    // Indices that are constant, once no other rule looks for their operators.
    {12, gather_even_steps, "Gather"},
    {12, gather_constant_indices, "Gather"},
    {12, scatter_constant_indices, "ScatterND"},
};

/// The first `count` entries are those of `all_rules` that can apply to the operators.
struct RuleSelection {
    ListedRule rules[std::size(all_rules)];
    size_t count = 0;

    constexpr explicit RuleSelection(const OpRegistry& registry) {
        for (const ListedRule& listed : all_rules) {
            if (registry.find(listed.needs.op_type, listed.needs.kind) != nullptr) {
                rules[count++] = listed;
            }
        }
    }
};

}  // namespace onnxlite::detail
