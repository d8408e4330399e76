// What the rules for quantised graphs ask of a QuantizeLinear or DequantizeLinear node.
#pragma once

#include "onnxlite/ops/quantized/granularity.hpp"
#include "onnxlite/passes/epilogue_steps.hpp"

namespace onnxlite::detail {

/// It converts between float and 8-bit integers, with one scale.
constexpr bool converts_whole_bytes(const Rewriter& rewriter, const Node& node) {
    const ValueId bytes = node.is("QuantizeLinear") ? node.output() : node.input(0);
    const int64_t precision = node.attributes.integer("precision");
    return types::bytes.contains(rewriter.info(bytes).type) && rewriter.info(node.input(1)).count() == 1 &&
           (precision == 0 || precision == static_cast<int>(DataType::Float));
}

/// Only for an ordinary positive scale, with which no code overflows or vanishes.
ONNXLITE_COLD constexpr std::optional<ByteCoding> known_coding(const Rewriter& rewriter, const Node* node) {
    if (node == nullptr || !converts_whole_bytes(rewriter, *node)) {
        return std::nullopt;
    }
    const std::optional<float> scale = known_float(rewriter, node->input(1));
    const std::optional<double> zero = node->input(2) != none ? rewriter.scalar(node->input(2)) : 0.0;
    if (!scale || !zero || *scale < 1e-30F || *scale > 1e30F) {
        return std::nullopt;
    }
    const uint8_t flip = sign_flip(rewriter.info(node->is("QuantizeLinear") ? node->output() : node->input(0)).type);
    return ByteCoding{*scale, static_cast<int32_t>(*zero) + flip, flip};
}

constexpr int32_t code_of_number(const ByteCoding& coding, float number) {
    constexpr float rounder = 0x1.8p23F;
    const float steps = std::clamp(number, -256 * coding.scale, 256 * coding.scale) / coding.scale;
    const float shifted = steps + rounder;
    return std::clamp<int32_t>(static_cast<int32_t>(shifted - rounder) + coding.zero, 0, 255);
}

/// What a QuantizeLinear node quantises, and how. A Relu or Clip in between only narrows the range of codes.
struct QuantizedValue {
    ValueId value = none;
    ByteCoding coding;
};

ONNXLITE_COLD constexpr QuantizedValue quantized_value(const Rewriter& rewriter) {
    const std::optional<ByteCoding> coding = known_coding(rewriter, &rewriter.node());
    if (!coding) {
        return {};
    }
    QuantizedValue result{rewriter.in(), *coding};
    const Node* before = rewriter.readers(result.value) == 1 ? rewriter.producer(result.value) : nullptr;
    const EpilogueMatch match = before != nullptr ? match_epilogue(rewriter, *before) : EpilogueMatch();
    if (match.steps.count == 1 && match.steps.has_at(0, EpilogueOp::Clamp) && match) {
        result.value = match.input;
        result.coding.low = code_of_number(*coding, match.steps.at(0).a);
        result.coding.high = code_of_number(*coding, match.steps.at(0).b);
    }
    return result;
}

}  // namespace onnxlite::detail
