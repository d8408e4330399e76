// TensorFlow writes a convolution along one axis as Unsqueeze, Conv, Squeeze. Moving the Squeeze behind the bias, the
// activation and a global pool lets the convolution absorb those, and keeps them in its layout.
#pragma once

#include "onnxlite/passes/epilogue_steps.hpp"

namespace onnxlite::detail {

/// Marks a Squeeze that has left its convolution.
inline constexpr std::string_view follows_conv = "onnxlite.follows_conv";

/// The one spatial axis that a Squeeze after a convolution removes, or `none`.
constexpr int axis_squeezed_after_conv(const Rewriter& rewriter, const Node& squeeze) {
    const TensorInfo& image = rewriter.info(squeeze.inputs[0]);
    const IntList axes = rewriter.int_list_of(squeeze, 1, "axes");
    const Node* crop = rewriter.producer(squeeze.inputs[0], "Slice");
    const bool is_after_conv = squeeze.attributes.has(follows_conv) ||
                               rewriter.producer((crop != nullptr ? *crop : squeeze).inputs[0], "Conv") != nullptr;
    if (!axes.is_known() || axes.size() != 1 || !is_after_conv || image.rank() != 4) {
        return none;
    }
    const int axis = static_cast<int>((axes[0].value() + 4) % 4);
    return axis >= 2 ? axis : none;
}

constexpr bool delay_squeeze(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const int side = rewriter.is_constant(rewriter.in(0)) ? 1 : 0;
    const Node* squeeze = rewriter.sole_producer(rewriter.in(side), "Squeeze");
    const int axis = squeeze != nullptr ? axis_squeezed_after_conv(rewriter, *squeeze) : none;
    if (axis == none || rewriter.info(rewriter.out()).type != DataType::Float || !rewriter.has("Unsqueeze")) {
        return false;
    }
    Vector<ValueId> inputs = node.inputs;
    inputs[side] = squeeze->inputs[0];
    const bool is_pool = node.is("GlobalMaxPool") || node.is("GlobalAveragePool");
    if (!is_pool && !match_epilogue(rewriter, node)) {
        const ValueId term = rewriter.in(1 - side);
        const bool is_arithmetic = (node.is("Add") || node.is("Mul")) && !node.attributes.has("axis");
        if (!is_arithmetic || !rewriter.is_constant(term) || rewriter.info(term).rank() > 3) {
            return false;
        }
        if (rewriter.info(term).rank() > 3 - axis) {
            inputs[1 - side] = rewriter.add("Unsqueeze", {term, rewriter.ints({axis - 4})});
        }
    }
    const ValueId result = rewriter.add_like(node, std::move(inputs), node.attributes)[0];
    return rewriter.replace(rewriter.out(),
                            rewriter.add("Squeeze", {result, rewriter.ints({axis})}, {{follows_conv, 1}}));
}

}  // namespace onnxlite::detail
