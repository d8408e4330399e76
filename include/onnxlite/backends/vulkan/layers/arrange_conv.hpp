// Chooses a method for each convolution on the device, and has its weights arranged for that.
#pragma once

#include "onnxlite/backends/vulkan/layers/conv_input.hpp"

namespace onnxlite::detail::gpu {

/// Shaders count positions in 32 bits.
inline const char* objection_to_window(const Rewriter& node, const Dims& kernel, int64_t pixel_floats) {
    int64_t reach = 1;
    for (const std::string_view name : {"dilations", "pads", "strides", "output_padding", "output_shape"}) {
        for (const int64_t item : node.attributes().ints(name)) {
            reach = std::max(reach, item);
        }
    }
    const bool fits = std::all_of(kernel.begin(), kernel.end(), [&](Dim size) {
        return static_cast<double>(reach * size.value()) * static_cast<double>(pixel_floats) < 1 << 29;
    });
    return fits ? nullptr : "its window reaches too far for the device";
}

inline const char* objection_to_conv(const Rewriter& node) {
    const auto& spec = node.spec<ChannelsLastConv::Spec>();
    if (parts_to_copy(node, parts_of(node)) > 0 && !(node.has("Slice") && node.has("Concat"))) {
        return "the operator set lacks Slice or Concat";
    }
    const int64_t channels =
        spec.parts.empty() ? spec.filter.groups * spec.filter.inputs : node.input().dims.back().value();
    return objection_to_window(node, spec.kernel, channels);
}

inline Convolution::Method method_for(const Rewriter& rewriter, const FilterShape& filter) {
    // Only a product can split a window so large that a driver would cut its loop short.
    if (filter.groups > 1 && filter.inputs == 1 && filter.taps() <= 4096) {
        return Convolution::Method::Depthwise;
    }
    const Node& node = rewriter.node();
    const TensorInfo& y = rewriter.info(rewriter.out());
    const bool suits_winograd = y.rank() == 4 && filter.groups == 1 && filter.height == 3 && filter.width == 3 &&
                                are_within(node, "strides", 1, 1) && are_within(node, "dilations", 1, 1) &&
                                rewriter.is_constant(rewriter.in(Convolution::weights_input));
    return suits_winograd &&
                   repays_winograd(filter.inputs, filter.outputs, y.count(1, 3), *definition_on_device(node).facts)
               ? Convolution::Method::Winograd
               : Convolution::Method::Product;
}

inline WeightLayout filter_layout(const Rewriter& rewriter, const Convolution::Spec& spec) {
    const FilterShape& filter = spec.filter;
    if (spec.method == Convolution::Method::Depthwise) {
        return {1, filter.groups * filter.outputs, 1, filter.taps(), filter.taps()};
    }
    WeightLayout layout{winograd_products, filter.outputs, filter.inputs, 1, filter.inputs};
    if (spec.method == Convolution::Method::Product) {
        const std::span<const int64_t> dilations = rewriter.attributes().ints("dilations");
        const bool joins_taps =
            filter.groups == 1 && spec.parts.empty() && (dilations.empty() || dilations.back() == 1);
        const int64_t channels = spec.is_channels_first ? 1 : filter.inputs;
        layout = {filter.groups, filter.outputs, channels, filter.depth() / channels,
                  channels * (joins_taps ? filter.width : 1)};
    }
    const bool is_constant = rewriter.is_constant(rewriter.in(Convolution::weights_input));
    // Few channels are a raw picture or signal, whose filters take differences, and are too small to gain.
    const Precision precision = filter.inputs < 4 ? Precision::Float : rewriter.options().precision;
    return is_constant ? layout.for_constants(precision) : layout;
}

inline bool arrange_conv(Rewriter& rewriter) {
    if (!is_on_device(&rewriter.node(), "onnxlite.ChannelsLastConv")) {
        return false;
    }
    ConvDraft conv{{rewriter.spec<ChannelsLastConv::Spec>()}, rewriter.node().inputs};
    Convolution::Spec& spec = conv.spec;
    spec.method = method_for(rewriter, spec.filter);
    fit_parts(rewriter, conv);
    read_channels_first(rewriter, conv);
    read_through_factors(rewriter, conv);
    spec.layout = filter_layout(rewriter, spec);
    ValueId& weights = conv.inputs[Convolution::weights_input];
    weights = before_packing(rewriter, weights);
    if (spec.method == Convolution::Method::Winograd) {
        weights = rewriter.add("onnxlite.TransformFilter", {weights});
    }
    weights = rewriter.is_constant(weights) ? rewriter.add<ArrangeWeights>({weights}, spec.layout) : weights;
    return rewriter.replace(rewriter.out(),
                            rewriter.add<Convolution>(std::move(conv.inputs), spec, rewriter.attributes()));
}

}  // namespace onnxlite::detail::gpu
