// Quantises with calibrated ranges: each node keeps its operator, and reads its operands through DequantizeLinear.
#pragma once

#include "onnxlite/toolkit/quantize/activations.hpp"

namespace onnxlite::detail {

/// For the nodes of the main graph, in order.
ONNXLITE_LAZY
class StaticQuantizer {
public:
    StaticQuantizer(Quantization& job, CalibratedValues<>& activations) : job_(job), activations_(activations) {}

    /// Returns whether the node now multiplies bytes.
    bool quantize(NodeRewriter& r) {
        const bool is_product =
            may_quantize(r.node, job_.options) && is_weighted_product(r.node, rewriter_) && code_weights(r);
        for (size_t index = 0; index < r.node.inputs.size(); ++index) {
            CalibratedValue* value = activations_.find(r.in(index));
            if (value != nullptr && (value->is_coded_at_source || (is_product && index == 0))) {
                r.set_input(index, decoded(r, *value));
            }
        }
        job_.report.integer_node_count += is_product ? 1 : 0;
        return is_product;
    }

private:
    /// Leaves half of the 32 bits' range for the products.
    static constexpr float largest_bias_code = 0x1p30F;

    std::string store(const std::string& stem, std::string_view role, Tensor tensor) {
        return rewriter_.add_constant(rewriter_.graph(), stem, role, std::move(tensor));
    }

    const std::string& decoded(NodeRewriter& r, CalibratedValue& value) {
        if (value.decoded.empty()) {
            const std::string& name = value.name;
            const std::string scale = store(name, "scale", tensor_of<float>({value.scale()}, {}));
            const std::string zero =
                store(name, "zero_point", filled_tensor(DataType::UInt8, {}, static_cast<double>(value.zero_point())));
            const std::string codes =
                r.add_as(rewriter_.fresh_name(name, "quantized"), "QuantizeLinear", {name, scale, zero});
            value.decoded =
                r.add_as(rewriter_.fresh_name(name, "dequantized"), "DequantizeLinear", {codes, scale, zero});
        }
        return value.decoded;
    }

    /// Empty unless it is a constant with one element for each channel, which is added to the sums as it is.
    static std::vector<float> plain_bias(const NodeRewriter& r, int axis) {
        const bool is_plain = r.rank(2) == 1 && r.size(2, 0) == r.size(1, axis) && r.node.real("alpha", 1) == 1 &&
                              r.node.real("beta", 1) == 1;
        return is_plain ? r.elements<float>(2).value_or(std::vector<float>()) : std::vector<float>();
    }

    bool code_weights(NodeRewriter& r) {
        const ScaleLayout layout = layout_of_product(r.node, job_.options);
        const float input_scale = activations_.find(r.in())->scale();
        const std::vector<float> bias = plain_bias(r, layout.first_axis);
        // A channel whose weights are next to nothing needs a coarser scale, or its bias would not fit.
        std::vector<float> least_scales(job_.options.per_channel ? bias.size() : 1);
        for (size_t channel = 0; channel < bias.size(); ++channel) {
            float& least = least_scales[channel % least_scales.size()];
            least = std::max(least, std::isfinite(bias[channel])
                                        ? 2 * std::abs(bias[channel]) / largest_bias_code / input_scale
                                        : 0);
        }
        const CodedWeight* weight = job_.coder.code(r.in(1), layout, least_scales);
        if (weight == nullptr) {
            return false;
        }
        const Shape channels = job_.options.per_channel ? Shape{weight->scales.size()} : Shape();
        const Tensor zero = layout.is_signed ? filled_tensor(DataType::Int8, channels, 0)
                                             : filled_tensor(DataType::UInt8, channels, unsigned_weight_zero);
        r.set_input(1, r.add_as(rewriter_.fresh_name(r.in(1), "dequantized"), "DequantizeLinear",
                                {weight->codes, weight->scale, store(r.in(1), "zero_point", zero)},
                                {{"axis", layout.first_axis}}));
        code_bias(r, bias, weight->scales, input_scale, channels);
        return true;
    }

    /// In units of the sums. One that does not fit stays float.
    void code_bias(NodeRewriter& r, const std::vector<float>& bias, std::vector<float> scales, float input_scale,
                   const Shape& channels) {
        for (float& scale : scales) {
            scale *= input_scale;
        }
        const auto steps = [&](size_t channel) { return bias[channel] / scales[channel % scales.size()]; };
        bool fits = !bias.empty();
        for (size_t channel = 0; channel < bias.size(); ++channel) {
            fits = fits && std::abs(steps(channel)) <= largest_bias_code;
        }
        if (!fits) {
            return;
        }
        const auto code = [&](size_t channel) { return static_cast<uint64_t>(std::lrint(steps(channel))); };
        const std::string codes = store(r.in(2), "quantized", tensor_from_bits(DataType::Int32, {bias.size()}, code));
        const std::string scale = store(r.in(2), "scale", tensor_of(scales, channels));
        r.set_input(2, r.add_as(rewriter_.fresh_name(r.in(2), "dequantized"), "DequantizeLinear", {codes, scale},
                                {{"axis", 0}}));
    }

    Quantization& job_;
    DocumentRewriter& rewriter_ = job_.rewriter;
    CalibratedValues<>& activations_;
};

}  // namespace onnxlite::detail
