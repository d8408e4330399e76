// Removes a QuantizeLinear that undoes a DequantizeLinear, also across nodes that only move elements.
#pragma once

#include "onnxlite/passes/known_coding.hpp"

namespace onnxlite::detail {

ONNXLITE_COLD constexpr bool dequantizes_with(const Rewriter& rewriter, const Node* node, const ByteCoding& coding) {
    const bool dequantizes = node != nullptr && node->is("DequantizeLinear");
    const std::optional<ByteCoding> own = dequantizes ? known_coding(rewriter, node) : std::nullopt;
    return own && own->scale == coding.scale && own->zero == coding.zero && own->flip == coding.flip;
}

/// The bytes that the value was dequantised from, moved as the floats were; or `none`, and nothing is added.
constexpr ValueId moved_bytes(Rewriter& rewriter, ValueId id, const ByteCoding& coding, int most_moves) {
    const Node* node = rewriter.producer(id);
    if (dequantizes_with(rewriter, node, coding)) {
        return node->input(0);
    }
    if (node == nullptr || most_moves == 0 || node->kind == 0 || !node->op->schema->selects ||
        rewriter.readers(id) != 1) {
        return none;
    }
    Vector<ValueId> inputs = node->inputs;
    inputs[0] = moved_bytes(rewriter, inputs[0], coding, most_moves - 1);
    return inputs[0] != none ? rewriter.add_like(*node, std::move(inputs), node->attributes)[0] : none;
}

/// Bytes are a quarter of the size, and parts that have the result's coding then need no conversion.
ONNXLITE_COLD constexpr bool quantize_parts(Rewriter& rewriter, const Node& concat) {
    Vector<ValueId> parts = concat.inputs;
    for (const ValueId part : parts) {
        if (rewriter.producer(part, "DequantizeLinear") == nullptr) {
            return false;
        }
    }
    for (ValueId& part : parts) {
        part = rewriter.add_like(rewriter.node(), {part, rewriter.in(1), rewriter.in(2)}, rewriter.attributes())[0];
    }
    return rewriter.replace(rewriter.out(), rewriter.add_like(concat, std::move(parts), concat.attributes)[0]);
}

ONNXLITE_COLD constexpr bool quantize_earlier(Rewriter& rewriter) {
    if (!rewriter.node().is("QuantizeLinear")) {
        return false;
    }
    const std::optional<ByteCoding> coding = known_coding(rewriter, &rewriter.node());
    if (!coding) {
        return false;
    }
    if (const Node* concat = rewriter.sole_producer(rewriter.in(), "Concat")) {
        return quantize_parts(rewriter, *concat);
    }
    const ValueId bytes = moved_bytes(rewriter, rewriter.in(), *coding, 4);
    return bytes != none && rewriter.replace(rewriter.out(), bytes);
}

}  // namespace onnxlite::detail
