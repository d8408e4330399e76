// The rewrites that are good on all hardware.
#pragma once

#include <algorithm>
#include <array>

#include "onnxlite/passes/fold_pad_into_conv.hpp"
#include "onnxlite/passes/fold_quantization.hpp"
#include "onnxlite/passes/gather_even_steps.hpp"
#include "onnxlite/passes/lighten_loop.hpp"
#include "onnxlite/passes/quantize_earlier.hpp"
#include "onnxlite/passes/recognize_activations.hpp"
#include "onnxlite/passes/recognize_attention.hpp"
#include "onnxlite/passes/recognize_normalization.hpp"
#include "onnxlite/passes/recognize_one_hot_product.hpp"
#include "onnxlite/passes/simplify.hpp"
#include "onnxlite/passes/unflatten_gemm.hpp"

namespace onnxlite::detail {

inline constexpr ListedRule general_rules[] = {
    {Phase::Simplify, merge_transposes, "Transpose"},
    {Phase::Simplify, unflatten_gemm, "com.microsoft.FusedGemm"},  // Sets without it are not for such models.
    {Phase::Simplify, merge_reshapes},
    {Phase::Simplify, remove_idle_move},
    {Phase::Simplify, remove_idle_arithmetic},
    {Phase::Simplify, drop_unchanged_carried, "Loop"},
    {Phase::Integers, drop_unchanged_carried, "Loop"},  // Again, for what a loop inside has stopped carrying.
    {Phase::Integers, fold_dequantized_operands, "DequantizeLinear"},
    {Phase::Integers, fold_into_integer_product, "onnxlite.IntegerMatMul"},
    {Phase::Integers, quantize_earlier, "QuantizeLinear"},
    {Phase::RecognizeLayers, recognize_normalization, "onnxlite.FusedNormalization"},
    {Phase::RecognizeLayers, add_mask_before_split, "onnxlite.FusedAttention"},
    {Phase::RecognizeLayers, recognize_attention, "onnxlite.FusedAttention"},
    {Phase::RecognizeLayers, merge_attention_heads, "onnxlite.FusedAttention"},
    {Phase::RecognizeFunctions, recognize_activations, "onnxlite.Activations"},
    {Phase::RecognizeFunctions, recognize_one_hot_product, "onnxlite.MatchingRows"},
    {Phase::FoldIntoConvolutions, fold_pad_into_conv, "Pad"},
    {Phase::Chains, update_carried_in_place, "Loop"},
    {Phase::Indices, gather_even_steps, "Gather"},
};

/// The list for a Target: the general rules, and then those of its back end.
template <size_t Count>
constexpr auto after_general_rules(const ListedRule (&own)[Count]) {
    std::array<ListedRule, std::size(general_rules) + Count> rules;
    std::copy_n(own, Count, std::copy_n(general_rules, std::size(general_rules), rules.begin()));
    return rules;
}

}  // namespace onnxlite::detail
