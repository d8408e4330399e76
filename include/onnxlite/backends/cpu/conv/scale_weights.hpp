// Squeeze-and-excitation multiplies each channel of an image by a factor, just before a pointwise convolution. Where
// the image is far larger than the weights, the factors go onto those instead, in every run.
#pragma once

#include "onnxlite/backends/cpu/conv/channels_last_conv.hpp"

namespace onnxlite::detail {

ONNXLITE_COLD constexpr bool scale_weights_for_image(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const Node* mul = node.is("onnxlite.ChannelsLastConv") ? rewriter.sole_producer(rewriter.in(), "Mul") : nullptr;
    if (!ONNXLITE_HAS_OS || mul == nullptr || mul->attributes.has("axis") || !rewriter.has("Reshape")) {
        return false;
    }
    const auto& spec = node.spec_as<ChannelsLastConv::Spec>();
    const FilterShape& filter = spec.filter;
    const int64_t panels = divide_up(filter.outputs, panel_columns);
    const Dim pixels = rewriter.input().count(0, rewriter.input().rank() - 1);
    if (filter.groups != 1 || filter.taps() != 1 || filter.is_narrow() || filter.is_lanewise || !spec.parts.empty() ||
        spec.is_channels_first || spec.is_half || !pixels.is_known() || pixels.value() < 4 * panels * panel_columns) {
        return false;
    }
    for (int side = 0; side < 2; ++side) {
        const TensorInfo& factors = rewriter.info(mul->input(side));
        const ValueId image = mul->input(1 - side);
        if (factors.rank() < 1 || factors.count() != filter.inputs || factors.dims.back() != filter.inputs ||
            !(rewriter.info(image).dims == rewriter.input().dims)) {
            continue;
        }
        const ValueId weights = rewriter.add("Reshape", {rewriter.in(ChannelsLastConv::weights_input),
                                                         rewriter.ints({panels, filter.inputs, panel_columns})});
        const ValueId column = rewriter.add("Reshape", {mul->input(side), rewriter.ints({filter.inputs, 1})});
        Vector<ValueId> inputs = node.inputs;
        inputs[0] = image;
        inputs[ChannelsLastConv::weights_input] = rewriter.add("Mul", {weights, column});
        return rewriter.replace_like(node, std::move(inputs), spec);
    }
    return false;
}

}  // namespace onnxlite::detail
