// Folds what stands next to a convolution into its operands: zero padding before it, and after it a normalisation
// or a per-channel factor or term.
#pragma once

#include "onnxlite/ops/api/rewriter.hpp"

namespace onnxlite::detail {

/// The constant operands of ScaleChannels after its first.
struct ChannelFactors {
    ValueId scale = none;
    ValueId shift = none;
    ValueId mean = none;
    ValueId variance = none;
    float epsilon = 0;

    ONNXLITE_COLD constexpr ValueId apply_to_weights(Rewriter& rewriter, ValueId weights, int axis) const {
        return scale == none ? weights
                             : rewriter.add("onnxlite.ScaleChannels", {weights, scale, none, none, variance},
                                            {{"axis", axis}, {"epsilon", epsilon}});
    }

    /// A missing bias is zeros.
    ONNXLITE_COLD constexpr ValueId apply_to_bias(Rewriter& rewriter, ValueId bias, int64_t channels) const {
        if (bias == none) {
            bias = rewriter.literal(DataType::Float, {channels}, Vector<uint64_t>(static_cast<size_t>(channels)));
        }
        return rewriter.add("onnxlite.ScaleChannels", {bias, scale, shift, mean, variance}, {{"epsilon", epsilon}});
    }
};

/// The factors of a BatchNormalization in inference mode whose parameters are constant floats, one per channel.
ONNXLITE_COLD constexpr std::optional<ChannelFactors> normalization_factors(const Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const TensorInfo& x = rewriter.input();
    bool is_plain = node.output_count() == 1 && !node.attributes.flag("training_mode") && x.rank() >= 3 &&
                    x.type == DataType::Float;
    for (int i = 1; is_plain && i < 5; ++i) {
        const TensorInfo& factor = rewriter.input(i);
        is_plain =
            rewriter.is_constant(rewriter.in(i)) && factor.type == DataType::Float && factor.count() == x.dims[1];
    }
    if (!is_plain) {
        return std::nullopt;
    }
    return ChannelFactors{rewriter.in(1), rewriter.in(2), rewriter.in(3), rewriter.in(4),
                          node.attributes.real("epsilon", 1e-5F)};
}

/// The float convolution that only this node reads, if its weights and bias can be rewritten.
constexpr const Node* foldable_conv(const Rewriter& rewriter, ValueId id) {
    const Node* conv = rewriter.sole_producer(id, "Conv");
    if (conv == nullptr) {
        conv = rewriter.sole_producer(id, "ConvTranspose");
        conv = conv != nullptr && conv->attributes.integer("group", 1) == 1 ? conv : nullptr;
    }
    if (conv == nullptr || rewriter.info(id).type != DataType::Float || !rewriter.info(id).ranked ||
        !rewriter.is_constant(conv->input(1))) {
        return nullptr;
    }
    const bool has_plain_bias = rewriter.is_constant(conv->input(2)) && rewriter.info(conv->input(2)).rank() == 1;
    return conv->input(2) == none || has_plain_bias ? conv : nullptr;
}

constexpr bool fold_factors(Rewriter& rewriter, const Node& conv, const ChannelFactors& factors) {
    // A missing bias is written out here, outside the limit on folding, and a file may claim any number of channels.
    constexpr int64_t most_zeros = 1 << 14;
    const int64_t channels = rewriter.info(conv.output()).dims[1].value();
    if (!rewriter.options().prepare_weights || !rewriter.has("onnxlite.ScaleChannels") ||
        (conv.input(2) == none && channels > most_zeros)) {
        return false;
    }
    const ValueId weights = factors.apply_to_weights(rewriter, conv.input(1), conv.is("Conv") ? 0 : 1);
    const ValueId bias = factors.apply_to_bias(rewriter, conv.input(2), channels);
    return rewriter.replace(rewriter.out(),
                            rewriter.add_like(conv, {conv.input(0), weights, bias}, conv.attributes)[0]);
}

constexpr bool fold_normalization_into_conv(Rewriter& rewriter) {
    const Node* conv = rewriter.node().is("BatchNormalization") ? foldable_conv(rewriter, rewriter.in()) : nullptr;
    const std::optional<ChannelFactors> factors = conv != nullptr ? normalization_factors(rewriter) : std::nullopt;
    return factors && fold_factors(rewriter, *conv, *factors);
}

/// Whether broadcasting `factor` against `image` varies along the channels alone, and leaves the image's shape.
constexpr bool is_per_channel(const TensorInfo& factor, const TensorInfo& image) {
    const int channel_axis = factor.rank() - image.rank() + 1;
    const bool fills_channels = channel_axis >= 0 && channel_axis <= 1 && factor.dims[channel_axis] == image.dims[1] &&
                                factor.count() == image.dims[1];
    return fills_channels || (factor.count() == 1 && factor.rank() <= image.rank());
}

ONNXLITE_COLD constexpr bool fold_arithmetic_into_conv(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (!(node.is("Add") || node.is("Mul")) || node.attributes.has("axis")) {
        return false;
    }
    const int side = rewriter.is_constant(rewriter.in(0)) ? 1 : 0;
    const ValueId factor = rewriter.in(1 - side);
    const Node* conv = rewriter.is_constant(factor) ? foldable_conv(rewriter, rewriter.in(side)) : nullptr;
    if (conv == nullptr || !is_per_channel(rewriter.info(factor), rewriter.input(side))) {
        return false;
    }
    if (node.is("Mul")) {
        return fold_factors(rewriter, *conv, {.scale = factor});
    }
    // The term serves as the bias as it is, which needs no memory.
    if (conv->input(2) == none && !rewriter.options().prepare_weights &&
        rewriter.info(factor).count() == rewriter.input(side).dims[1]) {
        return rewriter.replace(
            rewriter.out(), rewriter.add_like(*conv, {conv->input(0), conv->input(1), factor}, conv->attributes)[0]);
    }
    return fold_factors(rewriter, *conv, {.shift = factor});
}

ONNXLITE_COLD constexpr bool fold_pad_into_conv(Rewriter& rewriter) {
    const Node& conv = rewriter.node();
    const Node* pad = conv.is("Conv") ? rewriter.producer(rewriter.in(), "Pad") : nullptr;
    if (pad == nullptr || pad->input(3) != none || pad->attributes.text("mode", "constant") != "constant" ||
        pad->attributes.real("value") != 0 || (pad->input(2) != none && rewriter.scalar(pad->input(2)) != 0.0) ||
        conv.attributes.text("auto_pad").starts_with("SAME")) {
        return false;
    }
    const int rank = rewriter.input().rank();
    const IntList amounts = rewriter.int_list_of(*pad, 1, "pads");
    if (!amounts.is_known() || rank < 3 || amounts.size() != int64_t{2} * rank) {
        return false;
    }
    const std::span<const int64_t> own = conv.attributes.ints("pads");
    const bool has_own = !own.empty() && conv.attributes.text("auto_pad") != "VALID";
    Vector<int64_t> pads;
    for (int i = 0; i < 2 * rank; ++i) {
        const int64_t amount = amounts[i].value();
        if (amount < 0 || amount > (i % rank < 2 ? 0 : 1 << 20)) {
            return false;
        }
        if (i % rank >= 2) {
            pads.push_back(amount + (has_own ? own[pads.size()] : 0));
        }
    }
    Attributes attributes = conv.attributes;
    attributes.set({"pads", pads});
    attributes.set({"auto_pad", std::string_view("NOTSET")});
    Vector<ValueId> inputs = conv.inputs;
    inputs[0] = pad->input(0);
    return rewriter.replace(rewriter.out(), rewriter.add_like(conv, std::move(inputs), std::move(attributes))[0]);
}

}  // namespace onnxlite::detail
