// Turns convolutions and products of dequantised bytes into integer ones, and moves into those the scaling, the bias
// and the quantisation that follow. Nothing is copied, so this also serves weights that are read in place.
#pragma once

#include "onnxlite/ops/quantized/integer_matmul.hpp"
#include "onnxlite/ops/shared/window.hpp"
#include "onnxlite/passes/known_coding.hpp"

namespace onnxlite::detail {

/// The operand has one element, or one for each position along `axis` of `result`, and leaves its shape as it is.
constexpr bool is_per_channel(const TensorInfo& operand, const TensorInfo& result, int axis) {
    const int own_axis = axis - (result.rank() - operand.rank());
    if (!operand.is_concrete() || !result.ranked || operand.rank() > result.rank()) {
        return false;
    }
    return operand.count() == 1 ||
           (own_axis >= 0 && operand.count() == operand.dims[own_axis] && operand.count() == result.dims[axis]);
}

/// The node dequantises constant bytes, with one scale or with one for each position along `axis`.
constexpr bool dequantizes_weights(const Rewriter& rewriter, const Node& node, int axis) {
    const TensorInfo& weights = rewriter.info(node.input(0));
    const TensorInfo& scale = rewriter.info(node.input(1));
    if (!rewriter.is_constant(node.output()) || !types::bytes.contains(weights.type) || weights.count() == 0) {
        return false;
    }
    // With more products than this, an integer sum could wrap where the float one does not.
    constexpr int64_t most_products = std::numeric_limits<int32_t>::max() / (255 * 255);
    const int64_t given = node.attributes.integer("axis", 1);
    const bool follows_axis = (given == axis || given == axis - weights.rank()) && !node.attributes.flag("block_size");
    return (scale.count() == 1 || follows_axis) && (weights.count() / weights.dims[axis]).value() <= most_products;
}

ONNXLITE_COLD constexpr bool has_plain_gemm_form(const Rewriter& rewriter) {
    const Attributes& attributes = rewriter.attributes();
    const TensorInfo& y = rewriter.info(rewriter.out());
    return attributes.real("alpha", 1) == 1 && !attributes.flag("transA") &&
           (!rewriter.has_input(2) ||
            (attributes.real("beta", 1) == 1 && is_per_channel(rewriter.input(2), y, y.rank() - 1)));
}

ONNXLITE_COLD constexpr bool fold_dequantized_operands(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    const bool is_conv = node.is("Conv");
    if (!is_conv && !node.is("MatMul") && !node.is("Gemm")) {
        return false;
    }
    const Node* x = rewriter.producer(rewriter.in(0), "DequantizeLinear");
    const Node* w = rewriter.producer(rewriter.in(1), "DequantizeLinear");
    if (x == nullptr || w == nullptr || !converts_whole_bytes(rewriter, *x) || !rewriter.input(0).ranked) {
        return false;
    }
    const int rank = rewriter.input(1).rank();
    const bool is_transposed = node.is("Gemm") && node.attributes.flag("transB");
    if ((is_conv ? rank > 5 : rank != 2) || !dequantizes_weights(rewriter, *w, is_conv || is_transposed ? 0 : 1) ||
        (node.is("Gemm") && !has_plain_gemm_form(rewriter)) || !rewriter.has("Mul")) {
        return false;
    }
    const ValueId scale = rewriter.add("Mul", {x->input(1), w->input(1)});
    Vector<ValueId> inputs{x->input(0), w->input(0), x->input(2), w->input(2), none, scale, rewriter.in(2)};
    return rewriter.replace(rewriter.out(),
                            is_conv ? rewriter.add("onnxlite.IntegerConv", std::move(inputs), window_attributes(node))
                                    : rewriter.add<IntegerMatMul>(std::move(inputs), {.is_transposed = is_transposed}));
}

/// The plain integer product that computes a value of this type, if nothing else reads it.
constexpr const Node* sole_integer_product(const Rewriter& rewriter, ValueId id, DataType type) {
    const Node* conv = rewriter.sole_producer(id, "onnxlite.IntegerConv");
    const Node* product = conv != nullptr ? conv : rewriter.sole_producer(id, "onnxlite.IntegerMatMul");
    return product != nullptr && rewriter.info(id).type == type ? product : nullptr;
}

/// Gives the product one more operand, if that is still free and has a value for each channel.
ONNXLITE_COLD constexpr bool extend_integer_product(Rewriter& rewriter, const Node* product, int index,
                                                    ValueId operand) {
    if (product == nullptr || product->input(index) != none) {
        return false;
    }
    const TensorInfo& result = rewriter.info(product->output());
    const int axis = product->is("onnxlite.IntegerConv") ? 1 : result.rank() - 1;
    if (rewriter.info(product->input(IntegerProduct::W)).rank() < 2 ||
        !is_per_channel(rewriter.info(operand), result, axis)) {
        return false;
    }
    Vector<ValueId> inputs = product->inputs;
    inputs.resize(IntegerProduct::InputCount, none);
    inputs[index] = operand;
    return rewriter.replace(rewriter.out(), rewriter.add_like(*product, std::move(inputs), product->attributes)[0]);
}

constexpr bool fold_quantize_into_product(Rewriter& rewriter) {
    using In = IntegerProduct;
    const QuantizedValue quantized = quantized_value(rewriter);
    const Node* product = sole_integer_product(rewriter, quantized.value, DataType::Float);
    if (product == nullptr || !rewriter.has("Div")) {
        return false;
    }
    Vector<ValueId> inputs = product->inputs;
    inputs.resize(In::InputCount, none);
    for (const int index : {In::Scale, In::Offset}) {
        if (inputs[index] != none) {
            inputs[index] = rewriter.add("Div", {inputs[index], rewriter.in(1)});
        }
    }
    inputs[In::YZero] = rewriter.has_input(2) ? rewriter.in(2) : rewriter.number(rewriter.info(rewriter.out()).type, 0);
    const In::Spec spec{quantized.coding.low, quantized.coding.high, product->spec_as<In::Spec>().is_transposed};
    return rewriter.replace_like(*product, std::move(inputs), spec);
}

ONNXLITE_COLD constexpr bool fold_into_integer_product(Rewriter& rewriter) {
    const Node& node = rewriter.node();
    if (node.is("QuantizeLinear")) {
        return fold_quantize_into_product(rewriter);
    }
    for (int side = 0; side < 2 && (node.is("Mul") || node.is("Add")); ++side) {
        const Node* cast = node.is("Mul") ? rewriter.sole_producer(rewriter.in(side), "Cast") : nullptr;
        const Node* product = cast != nullptr  ? sole_integer_product(rewriter, cast->input(0), DataType::Int32)
                              : node.is("Add") ? sole_integer_product(rewriter, rewriter.in(side), DataType::Float)
                                               : nullptr;
        if (product != nullptr && rewriter.input().type == DataType::Float && !node.attributes.has("axis") &&
            extend_integer_product(rewriter, product, cast != nullptr ? IntegerProduct::Scale : IntegerProduct::Offset,
                                   rewriter.in(1 - side))) {
            return true;
        }
    }
    return false;
}

}  // namespace onnxlite::detail
