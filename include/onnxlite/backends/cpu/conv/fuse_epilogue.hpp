// Moves the activations and the residual that follow a channels-last convolution into its epilogue.
#pragma once

#include "onnxlite/backends/cpu/conv/channels_last_conv.hpp"
#include "onnxlite/passes/epilogue_steps.hpp"

namespace onnxlite::detail {

/// The convolution that computes a value, if nothing else reads it.
constexpr const Node* sole_conv_of(const Rewriter& rewriter, ValueId id) {
    const Node* conv = rewriter.sole_producer(id, "onnxlite.ChannelsLastConv");
    return conv != nullptr ? conv : rewriter.sole_producer(id, "onnxlite.OverlapAdd");
}

ONNXLITE_COLD constexpr bool extend_conv_epilogue(Rewriter& rewriter, const Node& conv, const Epilogue& steps,
                                                  ValueId residual) {
    const int index = residual != none ? ConvFinish::residual_input : none;
    return conv.is("onnxlite.OverlapAdd")
               ? extend_epilogue<ConvFinish>(rewriter, conv, steps, index, residual)
               : extend_epilogue<ChannelsLastConv::Spec>(rewriter, conv, steps, index, residual);
}

constexpr bool fuse_conv_epilogue(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const Node* convs[] = {sole_conv_of(rewriter, rewriter.in(0)), sole_conv_of(rewriter, rewriter.in(1))};
    if (convs[0] == nullptr && convs[1] == nullptr) {
        return false;
    }
    if (const EpilogueMatch match = match_epilogue(rewriter, node)) {
        const Node* conv = sole_conv_of(rewriter, match.input);
        return conv != nullptr && extend_conv_epilogue(rewriter, *conv, match.steps, none);
    }
    const bool adds = node.is("Add") || (node.is("Sum") && node.input_count() == 2);
    if (!(adds || node.is("Mul")) || !rewriter.input(0).ranked || !(rewriter.input(0).dims == rewriter.input(1).dims)) {
        return false;
    }
    const Epilogue step = one_step({adds ? EpilogueOp::AddResidual : EpilogueOp::MulResidual});
    for (int side = 0; side < 2; ++side) {
        if (convs[side] != nullptr && convs[side]->input(ConvFinish::residual_input) == none &&
            extend_conv_epilogue(rewriter, *convs[side], step, rewriter.in(1 - side))) {
            return true;
        }
    }
    return false;
}

}  // namespace onnxlite::detail
