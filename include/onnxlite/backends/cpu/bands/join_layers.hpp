// Joins a layer to those before it, where moving the image between them would take much of their time.
#pragma once

#include "onnxlite/backends/cpu/bands/layers_in_bands.hpp"
#include "onnxlite/backends/cpu/conv/read_in_place.hpp"

namespace onnxlite::detail {

/// A dense layer that no method of Winograd's suits, and whose weights stay in the cache beside a band.
constexpr bool is_light_dense_layer(const Node& node, const FilterShape& filter) {
    const std::span<const int64_t> strides = node.attributes.ints("strides");
    const bool skips_rows = !strides.empty() && strides[0] > 1;
    return filter.groups == 1 && !filter.is_lanewise && filter.packed_floats() <= cached_weights &&
           (filter.taps() == 1 || filter.width * filter.inputs <= 12 || skips_rows);
}

ONNXLITE_COLD constexpr bool can_run_in_bands(const Rewriter& rewriter, const Node& node) {
    const bool is_conv = node.is("onnxlite.ChannelsLastConv");
    if (!is_conv && !node.is("onnxlite.ChannelsLastPool")) {
        return false;
    }
    const TensorInfo& x = rewriter.info(node.input(0));
    if (x.rank() != 4) {
        return false;
    }
    if (!is_conv) {
        return node.spec_as<Pooling>() == Pooling::Max && are_within(node, "kernel_shape", 1, 3) &&
               x.dims.back().is_known() && x.dims.back().value() >= 4;
    }
    const auto& spec = node.spec_as<ChannelsLastConv::Spec>();
    // With its channels known, the layer has checked them.
    return x.dims[spec.is_channels_first ? 1 : 3].is_known() && spec.parts.size() <= 1 &&
           (spec.filter.is_depthwise() || is_light_dense_layer(node, spec.filter));
}

/// Appends the node's layers and their operands.
ONNXLITE_COLD constexpr void add_band_layers(const Rewriter& rewriter, const Node& node, LayersInBands::Spec& layers,
                                             Vector<ValueId>& inputs) {
    if (node.is("onnxlite.LayersInBands")) {
        layers = node.spec_as<LayersInBands::Spec>();
        inputs = node.inputs;
        return;
    }
    LayersInBands::Layer layer{.is_pool = node.is("onnxlite.ChannelsLastPool"), .window = node.attributes};
    layer.channels = rewriter.info(node.output()).dims.back().value();
    if (layer.is_pool) {
        layer.conv.kernel = kernel_dims(rewriter.context_of(node));
    } else {
        layer.conv = node.spec_as<ChannelsLastConv::Spec>();
    }
    layers.push_back(layer);
    for (int index = inputs.empty() ? 0 : 1; index <= LayersInBands::operands_per_layer; ++index) {
        inputs.push_back(node.input(index));
    }
}

/// A chain has a limited length, and is best cut where the image is smallest: before a layer that widens it.
constexpr bool may_follow_in_bands(const Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (node.is("onnxlite.ChannelsLastPool")) {
        return true;
    }
    const auto& spec = node.spec_as<ChannelsLastConv::Spec>();
    const bool widens = spec.filter.taps() == 1 && spec.filter.outputs > 2 * spec.filter.inputs;
    return !widens && !spec.is_channels_first &&
           rewriter.input().dims.back() == spec.filter.groups * spec.filter.inputs;
}

constexpr bool join_layers_in_bands(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    // A run of a stream may fill only part of an image, which single layers know how to skip.
    if (!ONNXLITE_HAS_OS || !can_run_in_bands(rewriter, node) || !may_follow_in_bands(rewriter) ||
        rewriter.graph().fills_partly || rewriter.readers(rewriter.in()) != 1 || rewriter.is_constant(rewriter.in())) {
        return false;
    }
    const Node* before = rewriter.producer(rewriter.in());
    const Dim floats = rewriter.input().count(rewriter.input().dims[0].is_known() ? 0 : 1);
    if (before == nullptr || (floats.is_known() && floats.value() < least_banded_floats) ||
        !(before->is("onnxlite.LayersInBands") || can_run_in_bands(rewriter, *before))) {
        return false;
    }
    LayersInBands::Spec layers;
    Vector<ValueId> inputs;
    add_band_layers(rewriter, *before, layers, inputs);
    add_band_layers(rewriter, node, layers, inputs);
    return layers.size() <= most_band_layers && rewriter.has("onnxlite.LayersInBands") &&
           rewriter.replace(rewriter.out(), rewriter.add<LayersInBands>(std::move(inputs), layers));
}

}  // namespace onnxlite::detail
