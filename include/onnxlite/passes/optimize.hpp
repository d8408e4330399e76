// The order of the optional rewrites. Each sweep visits every node once, so rules that do not depend on one
// another's results share a sweep.
#pragma once

#include "onnxlite/passes/constant_indices.hpp"
#include "onnxlite/passes/conv_epilogue.hpp"
#include "onnxlite/passes/conv_parts.hpp"
#include "onnxlite/passes/delay_squeeze.hpp"
#include "onnxlite/passes/fold_quantization.hpp"
#include "onnxlite/passes/fuse_element_chains.hpp"
#include "onnxlite/passes/integer_kernels.hpp"
#include "onnxlite/passes/linear_layers.hpp"
#include "onnxlite/passes/pack_recurrent.hpp"
#include "onnxlite/passes/quantize_earlier.hpp"
#include "onnxlite/passes/recognize_activations.hpp"
#include "onnxlite/passes/recognize_attention.hpp"
#include "onnxlite/passes/recognize_normalization.hpp"
#include "onnxlite/passes/recognize_one_hot_product.hpp"
#include "onnxlite/passes/simplify.hpp"
#include "onnxlite/passes/sink_channel_shuffle.hpp"
#include "onnxlite/passes/sink_layout.hpp"
#include "onnxlite/passes/sweep.hpp"
#include "onnxlite/passes/unstrided_conv_transpose.hpp"

namespace onnxlite::detail {

constexpr bool optimize(Sweeper& sweeper) {
    bool ok = true;

    // Simplify: what does nothing, or can be said in fewer nodes.
    ok = ok && sweeper.apply({merge_transposes, merge_reshapes, remove_idle_move, remove_idle_arithmetic,
                              unstrided_conv_transpose_to_conv});

    // Integer kernels for quantised graphs.
    ok = ok && sweeper.apply({fold_dequantized_operands, fold_into_integer_product, quantize_earlier});

    // Recognise functions that exporters spell out.
    ok = ok && sweeper.apply({recognize_normalization, recognize_attention, merge_attention_heads});
    ok = ok && sweeper.apply({recognize_activations, recognize_one_hot_product});

    // Convolutions and their layout.
    ok = ok && sweeper.apply({delay_squeeze, merge_reshapes});
    ok = ok && sweeper.apply({fold_pad_into_conv, fold_normalization_into_conv, fold_arithmetic_into_conv});
    ok = ok &&
         sweeper.apply({pack_integer_product, fuse_after_integer_product, fuse_byte_pool, sink_past_quantization,
                        conv_to_channels_last, conv_transpose_to_channels_last, pool_to_channels_last,
                        sink_past_single_input, sink_past_broadcast, sink_past_channel_shuffle, fuse_conv_epilogue});
    ok = ok && sweeper.apply({read_image_channels_first, read_conv_operands_in_place});

    // Matrix products.
    ok = ok && sweeper.apply({make_linear, absorb_into_linear});
    ok = ok && sweeper.apply({pack_recurrent});

    // Chains of element-wise nodes that no producer has absorbed.
    ok = ok && sweeper.apply({fuse_element_chains});

    // Indices that are constant, once no other rule looks for their operators.
    return ok && sweeper.apply({gather_even_steps, gather_constant_indices, scatter_constant_indices});
}

}  // namespace onnxlite::detail
