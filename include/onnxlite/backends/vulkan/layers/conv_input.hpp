// What a convolution on the device can read in place of the value before it, which saves a dispatch and a copy.
#pragma once

#include "onnxlite/backends/cpu/conv/read_in_place.hpp"
#include "onnxlite/backends/vulkan/layers/convolution.hpp"

namespace onnxlite::detail::gpu {

/// A convolution that is being rewritten.
struct ConvDraft {
    Convolution::Spec spec;
    Vector<ValueId> inputs;
};

/// Wherever the node runs.
inline const Node* producer_of_kind(const Rewriter& rewriter, ValueId id, OpName name) {
    const Node* source = rewriter.producer(id);
    return source != nullptr && host_kind(*source) == name.kind ? source : nullptr;
}

/// A first layer with few channels cannot read vectors either way, so it needs no Transpose.
inline void read_channels_first(const Rewriter& rewriter, ConvDraft& conv) {
    const FilterShape& filter = conv.spec.filter;
    const Node* transpose = producer_of_kind(rewriter, conv.inputs[0], "Transpose");
    if (transpose != nullptr && Shape(transpose->attributes.ints("perm")) == Shape{0, 2, 3, 1} &&
        conv.spec.parts.empty() && filter.groups == 1 && filter.inputs < 4 && filter.width > 1) {
        conv.spec.is_channels_first = true;
        conv.inputs[0] = transpose->input(0);
    }
}

/// Squeeze-and-excitation multiplies each channel of an image by a factor, just before a pointwise convolution. A
/// driver on the CPU would pay more for the further loads than for the Mul.
inline void read_through_factors(const Rewriter& rewriter, ConvDraft& conv) {
    const FilterShape& filter = conv.spec.filter;
    const Node* mul = producer_of_kind(rewriter, conv.inputs[0], "Mul");
    if (mul == nullptr || rewriter.readers(conv.inputs[0]) != 1 || mul->attributes.has("axis") ||
        !conv.spec.parts.empty() || filter.groups != 1 || filter.taps() != 1 || filter.inputs % 4 != 0 ||
        !are_within(rewriter.node(), "strides", 1, 1) || !are_within(rewriter.node(), "pads", 0, 0) ||
        definition_on_device(rewriter.node()).facts->is_software) {
        return;
    }
    const TensorInfo& x = rewriter.info(conv.inputs[0]);
    for (int side = 0; side < 2; ++side) {
        const TensorInfo& factors = rewriter.info(mul->input(side));
        if (factors.rank() == x.rank() && factors.count(1, x.rank() - 1) == 1 && factors.dims.back() == filter.inputs &&
            (factors.dims[0] == 1 || factors.dims[0] == x.dims[0]) &&
            rewriter.info(mul->input(1 - side)).dims == x.dims) {
            conv.spec.has_factors = true;
            conv.inputs[0] = mul->input(1 - side);
            conv.inputs.push_back(mul->input(side));
            return;
        }
    }
}

inline ValueId concatenate(Rewriter& rewriter, std::span<const ChannelPart> parts) {
    Vector<ValueId> slices;
    for (const ChannelPart& part : parts) {
        const bool is_whole = rewriter.info(part.value).dims.back() == part.count;
        slices.push_back(is_whole
                             ? part.value
                             : rewriter.add("Slice", {part.value, rewriter.ints({part.first}),
                                                      rewriter.ints({part.first + part.count}), rewriter.ints({-1})}));
    }
    return slices.size() == 1 ? slices[0] : rewriter.add("Concat", std::move(slices), {{"axis", -1}});
}

/// The parts that the CPU's rule has found, with neighbours in one value joined.
inline std::vector<ChannelPart> parts_of(const Rewriter& conv) {
    const auto& listed = conv.spec<ChannelsLastConv::Spec>().parts;
    std::vector<ChannelPart> parts;
    for (int i = 0; i < listed.size(); ++i) {
        const ChannelPart part{conv.in(ChannelsLastConv::input_of_part(i)), listed[i].first, listed[i].count};
        if (!parts.empty() && parts.back().value == part.value &&
            parts.back().first + parts.back().count == part.first) {
            parts.back().count += part.count;
        } else {
            parts.push_back(part);
        }
    }
    return parts;
}

/// A shader has bindings for a few parts, and reads them in vectors. This counts the last ones, which have to be copied
/// together after all.
inline size_t parts_to_copy(const Rewriter& rewriter, std::span<const ChannelPart> parts) {
    for (const ChannelPart& part : parts) {
        if ((part.first | part.count | rewriter.info(part.value).dims.back().value()) % 4 != 0) {
            return parts.size();
        }
    }
    return parts.size() > Layer::most_parts ? parts.size() - Layer::most_parts + 1 : 0;
}

inline void fit_parts(Rewriter& rewriter, ConvDraft& conv) {
    std::vector<ChannelPart> parts = parts_of(rewriter);
    if (const size_t copied = parts_to_copy(rewriter, parts); copied > 0) {
        const ValueId rest = concatenate(rewriter, std::span(parts).last(copied));
        parts.resize(parts.size() - copied);
        parts.push_back({rest, 0, rewriter.info(rest).dims.back().value()});
    }
    conv.spec.parts.clear();
    conv.inputs.resize(Convolution::weights_input + std::max<size_t>(parts.size(), 1));
    for (const ChannelPart& part : parts) {
        conv.inputs[ChannelsLastConv::input_of_part(conv.spec.parts.size())] = part.value;
        conv.spec.parts.push_back({part.first, part.count});
    }
    if (parts.size() == 1 && rewriter.info(parts[0].value).dims.back() == parts[0].count) {
        conv.spec.parts.clear();
    }
}

}  // namespace onnxlite::detail::gpu
