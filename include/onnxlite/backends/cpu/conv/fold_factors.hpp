// Folds what follows a convolution into its weights and bias: a normalisation, or a factor or a term for each channel.
#pragma once

#include "onnxlite/backends/cpu/conv/pack_filter.hpp"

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
                             : rewriter.add<ScaleChannels>({weights, scale, none, none, variance}, {axis, epsilon});
    }

    /// The factor for each channel.
    constexpr ValueId apply_to_scale(Rewriter& rewriter) const {
        return rewriter.add<ScaleChannels>({scale, none, none, none, variance}, {0, epsilon});
    }

    /// A missing bias is zeros.
    ONNXLITE_COLD constexpr ValueId apply_to_bias(Rewriter& rewriter, ValueId bias, int64_t channels) const {
        if (bias == none) {
            bias = rewriter.literal(DataType::Float, {channels}, Vector<uint64_t>(static_cast<size_t>(channels)));
        }
        return rewriter.add<ScaleChannels>({bias, scale, shift, mean, variance}, {0, epsilon});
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
    if (!rewriter.has("onnxlite.ScaleChannels") || (conv.input(2) == none && channels > most_zeros)) {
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

/// An Add or a Mul of a convolution and a constant for each channel.
struct ConvArithmetic {
    const Node* conv = nullptr;
    ValueId constant = none;
};

ONNXLITE_COLD constexpr ConvArithmetic conv_arithmetic(const Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (!(node.is("Add") || node.is("Mul")) || node.attributes.has("axis")) {
        return {};
    }
    const int side = rewriter.is_constant(rewriter.in(0)) ? 1 : 0;
    const ValueId constant = rewriter.in(1 - side);
    const Node* conv = rewriter.is_constant(constant) ? foldable_conv(rewriter, rewriter.in(side)) : nullptr;
    return {conv != nullptr && is_per_channel(rewriter.info(constant), rewriter.input(side)) ? conv : nullptr,
            constant};
}

constexpr bool fold_arithmetic_into_conv(Rewriter& rewriter) {
    const auto [conv, constant] = conv_arithmetic(rewriter);
    return conv != nullptr && fold_factors(rewriter, *conv,
                                           rewriter.node().is("Mul") ? ChannelFactors{.scale = constant}
                                                                     : ChannelFactors{.shift = constant});
}

}  // namespace onnxlite::detail
