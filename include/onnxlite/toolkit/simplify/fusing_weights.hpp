// Folds a scale and a shift for each channel into the weights of a convolution or a product.
#pragma once

#include <cmath>

#include "onnxlite/toolkit/simplify/round.hpp"

namespace onnxlite::detail {

/// `x * scale + shift`, for each channel.
struct ChannelAffine {
    Vector<double> scales;
    Vector<double> shifts;
};

/// One number for each channel, from a constant that has one for all or one for each; or none.
ONNXLITE_LAZY Vector<double> channel_numbers(const ValueFacts& facts, int64_t channels) {
    Vector<double> numbers;
    const Dim count = facts.info.count();
    if (facts.constant == nullptr || !is_real(facts.info.type) || (count != 1 && count != channels)) {
        return numbers;
    }
    const Result<Tensor> elements = facts.constant->load();
    for (size_t i = 0; elements && i < static_cast<size_t>(channels); ++i) {
        numbers.push_back(number_at(*elements, count == 1 ? 0 : i));
    }
    return numbers;
}

ONNXLITE_LAZY bool read_normalization(Round& round, const edit::Node& node, int64_t channels, ChannelAffine& affine) {
    const bool is_training = node.integer("training_mode") != 0 ||
                             (round.opset() < 7 && node.integer("is_test") == 0) || !node.output(1).empty();
    affine = {channel_numbers(round.input(node, 1), channels), channel_numbers(round.input(node, 2), channels)};
    const Vector<double> means = channel_numbers(round.input(node, 3), channels);
    const Vector<double> variances = channel_numbers(round.input(node, 4), channels);
    if (is_training || affine.scales.empty() || affine.shifts.empty() || means.empty() || variances.empty() ||
        round.input(node, 1).info.rank() != 1 || !round.uses_only_first_output(node)) {
        return false;
    }
    for (size_t i = 0; i < means.size(); ++i) {
        affine.scales[i] /= std::sqrt(variances[i] + static_cast<double>(node.real("epsilon", 1e-5F)));
        affine.shifts[i] -= means[i] * affine.scales[i];
    }
    return true;
}

/// An Add, Sub, Mul or Div whose other operand varies along axis 1 at most.
ONNXLITE_LAZY bool read_arithmetic(Round& round, const edit::Node& node, size_t side, int rank, int64_t channels,
                                   ChannelAffine& affine) {
    const ValueFacts& operand = round.input(node, 1 - side);
    const int channel_axis = operand.info.rank() + 1 - rank;
    const bool is_aligned =
        operand.info.count() == 1 || (channel_axis >= 0 && operand.info.dims[channel_axis] == channels);
    if (round.opset() < 7 || channel_axis > 1 || !is_aligned) {
        return false;
    }
    const Vector<double> numbers = channel_numbers(operand, channels);
    const bool scales = is_any_of(node, {"Mul", "Div"});
    for (const double number : numbers) {
        affine.scales.push_back(!scales ? 1 : (node.is("Mul") ? number : 1 / number));
        affine.shifts.push_back(scales ? 0 : (node.is("Add") ? number : -number));
    }
    return !numbers.empty();
}

/// Where the output channels lie in the weights of a Conv, a ConvTranspose or a Gemm, seen as
/// [groups, rows, channels of a group, columns].
struct WeightLayout {
    int64_t groups = 1;
    int64_t rows = 1;
    int64_t channels = 0;  ///< Of a group; 0 if the node has no such weights.
    int64_t columns = 1;
};

ONNXLITE_LAZY WeightLayout weight_layout_of(Round& round, const edit::Node& node) {
    const ValueFacts& weights = round.input(node, 1);
    const Shape shape = weights.constant != nullptr ? weights.constant->shape() : Shape();
    const int64_t groups = node.integer("group", 1);
    if (weights.info.type != DataType::Float || shape.rank() < 2 || shape.count() == 0 || groups < 1) {
        return {};
    }
    // With any other rank, which opset 29 allows, the columns are not the result's axis 1.
    const bool gives_matrix = round.opset() < 29 || known_rank(round.input(node).info) == 2;
    const bool is_gemm = node.is("Gemm") && gives_matrix && round.opset() >= 7 && node.real("beta", 1) == 1;
    if (node.is("Conv") || (is_gemm && node.integer("transB") != 0)) {
        return {1, 1, shape[0], shape.count(1)};
    }
    if ((node.is("ConvTranspose") && shape[0] % groups == 0) || (is_gemm && groups == 1)) {
        return {groups, shape[0] / groups, shape[1], shape.count(2)};
    }
    return {};
}

ONNXLITE_LAZY void scale_weights(std::span<float> weights, const WeightLayout& layout, const Vector<double>& scales) {
    float* weight = weights.data();
    for (int64_t row = 0; row < layout.groups * layout.rows; ++row) {
        for (int64_t channel = 0; channel < layout.channels; ++channel) {
            const double scale = scales[row / layout.rows * layout.channels + channel];
            for (const float* end = weight + layout.columns; weight != end; ++weight) {
                *weight = static_cast<float>(static_cast<double>(*weight) * scale);
            }
        }
    }
}

/// Empty if the old bias is no constant, or if a result would not be finite.
ONNXLITE_LAZY std::vector<float> bias_after(Round& round, const edit::Node& layer, const ChannelAffine& affine) {
    const ValueFacts& old = round.input(layer, 2);
    const auto channels = static_cast<int64_t>(affine.scales.size());
    Vector<double> numbers(affine.scales.size(), 0);
    if (!layer.input(2).empty()) {
        numbers = channel_numbers(old, old.info.rank() < 2 || old.info.dims[0] == 1 ? channels : 0);
    }
    std::vector<float> bias;
    for (size_t i = 0; i < numbers.size(); ++i) {
        bias.push_back(static_cast<float>(numbers[i] * affine.scales[i] + affine.shifts[i]));
        if (!std::isfinite(bias.back())) {
            return {};
        }
    }
    return bias;
}

/// Turns `node` into `layer` with new weights.
ONNXLITE_LAZY bool absorb_affine(Round& round, edit::Node& node, edit::Node& layer, const WeightLayout& layout,
                                 const ChannelAffine& affine) {
    const ValueFacts& weights = round.input(layer, 1);
    const bool scales =
        std::any_of(affine.scales.begin(), affine.scales.end(), [](double scale) { return scale != 1; });
    const int64_t growth = scales && weights.readers > 1 ? raw_size_of(*weights.constant) : 0;
    const std::vector<float> bias = bias_after(round, layer, affine);
    if (bias.empty() || !round.may_grow(growth)) {
        return false;
    }
    std::vector<std::string> inputs{round.input(layer).name, weights.name};
    if (scales) {
        Result<Tensor> scaled = is_in_memory(*weights.constant) ? Tensor::copy_of(weights.constant->stored.values)
                                                                : weights.constant->load();
        if (!scaled) {
            return false;
        }
        scale_weights(scaled->as_mutable<float>(), layout, affine.scales);
        inputs[1] = round.add_constant(round.output(node), "weight", *scaled);
    }
    inputs.push_back(round.add_constant(round.output(node), "bias", tensor_of(bias, {bias.size()})));
    round.grow(growth);
    return round.take_over(node, layer, std::move(inputs));
}

/// A BatchNormalization, or arithmetic by channel, goes into the weights of the layer before it.
ONNXLITE_LAZY bool fuse_into_weights(Round& round, edit::Node& node) {
    if (!is_any_of(node, {"BatchNormalization", "Add", "Sub", "Mul", "Div"})) {
        return false;
    }
    const size_t side = round.output(node).schema->commutative && round.input(node).constant != nullptr ? 1 : 0;
    const ValueFacts& source = round.input(node, side);
    if (source.schema == nullptr || source.readers != 1 || source.graph != round.output(node).graph) {
        return false;
    }
    edit::Node& layer = *source.producer;
    const WeightLayout layout = weight_layout_of(round, layer);
    const int64_t channels = layout.groups * layout.channels;
    ChannelAffine affine;
    if (channels == 0) {
        return false;
    }
    const bool is_affine =
        node.is("BatchNormalization")
            ? read_normalization(round, node, channels, affine)
            : read_arithmetic(round, node, side, round.input(layer, 1).info.rank(), channels, affine);
    return is_affine && absorb_affine(round, node, layer, layout, affine);
}

}  // namespace onnxlite::detail
