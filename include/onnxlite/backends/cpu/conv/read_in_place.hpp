// Lets a channels-last convolution read its input and residual where they lie, rather than after a Split, a Slice or
// a Concat of channels, or a Transpose, has copied them.
#pragma once

#include "onnxlite/backends/cpu/conv/channels_last_conv.hpp"

namespace onnxlite::detail {

/// Some channels of a channels-last value.
struct ChannelPart {
    ValueId value = none;
    int64_t first = 0;
    int64_t count = 0;
};

ONNXLITE_COLD constexpr bool are_within(const Node& node, std::string_view attribute, int64_t least, int64_t most) {
    const std::span<const int64_t> items = node.attributes.ints(attribute);
    return std::all_of(items.begin(), items.end(), [&](int64_t item) { return item >= least && item <= most; });
}

constexpr bool acts_on_channels(const Rewriter& rewriter, const Node& node, int64_t axis) {
    const TensorInfo& data = rewriter.info(node.input(0));
    return data.ranked && (axis == -1 || axis == data.rank() - 1) && data.dims.back().is_known();
}

/// The first channel of its input that a Slice of consecutive channels takes, or nothing for any other Slice.
constexpr std::optional<int64_t> first_sliced_channel(const Rewriter& rewriter, const Node& slice) {
    const std::optional<double> start = rewriter.scalar(slice.input(1));
    const std::optional<double> axis = rewriter.scalar(slice.input(3));
    if (!start || !axis || !acts_on_channels(rewriter, slice, static_cast<int64_t>(*axis)) ||
        (slice.input(4) != none && rewriter.scalar(slice.input(4)) != 1.0)) {
        return std::nullopt;
    }
    const auto channels = static_cast<double>(rewriter.info(slice.input(0)).dims.back().value());
    return static_cast<int64_t>(std::clamp(*start < 0 ? *start + channels : *start, 0.0, channels));
}

/// The same channels, in the value that they were split or sliced from, if they were.
constexpr ChannelPart unsplit(const Rewriter& rewriter, ChannelPart part) {
    const Node* source = rewriter.producer(part.value);
    if (source == nullptr || !rewriter.info(part.value).dims.back().is_known()) {
        return part;
    }
    if (source->is("Slice")) {
        const std::optional<int64_t> first = first_sliced_channel(rewriter, *source);
        return first ? ChannelPart{source->input(0), part.first + *first, part.count} : part;
    }
    if (!source->is("Split") || !acts_on_channels(rewriter, *source, source->attributes.integer("axis"))) {
        return part;
    }
    Dim first = part.first;
    for (int i = 0; source->outputs[i] != part.value; ++i) {
        first = first + rewriter.info(source->outputs[i]).dims.back();
    }
    return first.is_known() ? ChannelPart{source->input(0), first.value(), part.count} : part;
}

/// The parts of a Concat of channels that the convolution can read piece by piece, or else its input whole.
constexpr Vector<ChannelPart> parts_of_input(const Rewriter& rewriter) {
    const FilterShape& filter = rewriter.spec<ChannelsLastConv::Spec>().filter;
    Vector<ChannelPart> whole{{rewriter.in(), 0, filter.groups * filter.inputs}};
    const Node* concat = rewriter.producer(rewriter.in(), "Concat");
    if (concat == nullptr || !acts_on_channels(rewriter, *concat, concat->attributes.integer("axis", 1)) ||
        filter.depth() != filter.inputs || filter.groups != 1 || filter.is_narrow() ||
        !are_within(rewriter.node(), "strides", 1, 1) || !are_within(rewriter.node(), "pads", 0, 0) ||
        filter.inputs > 2 * gemm_pass_depth) {
        return whole;
    }
    Vector<ChannelPart> parts;
    int64_t depth = 0;
    for (const ValueId id : concat->inputs) {
        // The Concat that would have refused images of different sizes goes away, so ChannelsLastConv checks them.
        const TensorInfo& part = rewriter.info(id);
        if (!part.ranked || !part.dims.back().is_known() || part.dims.back() == 0) {
            return whole;
        }
        parts.push_back({id, 0, part.dims.back().value()});
        depth = std::gcd(depth, parts.back().count);
    }
    constexpr int64_t least_depth = 8;  // Below this, changing pointers costs more than the copy.
    return depth >= least_depth && filter.inputs / depth <= most_segments_per_pass ? parts : whole;
}

/// The node is a channels-last convolution whose input no rule has changed yet.
constexpr bool reads_whole_input(const Node& node) {
    using Spec = ChannelsLastConv::Spec;
    return node.is("onnxlite.ChannelsLastConv") && node.spec_as<Spec>().parts.empty() &&
           !node.spec_as<Spec>().is_channels_first;
}

/// A first layer with few channels copies its input in bands anyway, so it needs no Transpose.
ONNXLITE_COLD constexpr bool read_image_channels_first(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const Node* transpose = reads_whole_input(node) ? rewriter.sole_producer(rewriter.in(), "Transpose") : nullptr;
    if (transpose == nullptr || !(Shape(transpose->attributes.ints("perm")) == Shape{0, 2, 3, 1})) {
        return false;
    }
    auto spec = node.spec_as<ChannelsLastConv::Spec>();
    if (spec.filter.inputs > 4 || !fits_bands(spec.filter) || !are_within(node, "pads", 0, most_band_padding) ||
        !are_within(node, "dilations", 1, 1)) {
        return false;
    }
    spec.is_channels_first = true;
    Vector<ValueId> inputs = node.inputs;
    inputs[0] = transpose->input(0);
    return rewriter.replace_like(node, std::move(inputs), spec);
}

ONNXLITE_COLD constexpr bool read_conv_operands_in_place(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (!reads_whole_input(node) || !rewriter.input().dims.back().is_known()) {
        return false;
    }
    const ChannelPart residual = unsplit(rewriter, {rewriter.in(ConvFinish::residual_input)});
    Vector<ValueId> inputs = node.inputs;
    inputs[ConvFinish::residual_input] = residual.value;
    auto spec = node.spec_as<ChannelsLastConv::Spec>();
    spec.residual_channel = residual.first;
    for (const ChannelPart& given : parts_of_input(rewriter)) {
        const ChannelPart part = unsplit(rewriter, given);
        if (spec.parts.empty()) {
            inputs[0] = part.value;
        } else {
            inputs.push_back(part.value);
        }
        spec.parts.push_back({part.first, part.count});
    }
    if (std::equal(inputs.begin(), inputs.end(), node.inputs.begin(), node.inputs.end())) {
        return false;
    }
    return rewriter.replace_like(node, std::move(inputs), spec);
}

}  // namespace onnxlite::detail
