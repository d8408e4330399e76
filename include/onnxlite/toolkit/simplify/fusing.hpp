// Joins a convolution or a product with the nodes around it, where one standard operator does the work of both.
#pragma once

#include "onnxlite/toolkit/simplify/movement.hpp"

namespace onnxlite::detail {

/// Runtimes have Gemm for fewer types than MatMul.
ONNXLITE_LAZY bool is_plain_matrix(const ValueFacts& facts) {
    const DataType type = facts.info.type;
    return facts.info.rank() == 2 && (type == DataType::Float || type == DataType::Double || type == DataType::Float16);
}

/// A product that is quantised keeps the form that its runtime expects.
ONNXLITE_LAZY bool is_matrix_product(Round& round, const edit::Node& node) {
    const ValueFacts& right = round.input(node, 1);
    return node.is("MatMul") && is_plain_matrix(round.input(node)) && is_plain_matrix(right) &&
           !right.comes_from("DequantizeLinear");
}

ONNXLITE_LAZY bool fuse_into_gemm(Round& round, edit::Node& node) {
    for (size_t side = 0; side < 2 && node.is("Add") && round.opset() >= 7; ++side) {
        const ValueFacts& product = round.input(node, side);
        const ValueFacts& bias = round.input(node, 1 - side);
        if (product.comes_from("MatMul") && product.readers == 1 && product.graph == round.output(node).graph &&
            is_matrix_product(round, *product.producer) && leaves_shape(product, bias, round.output(node))) {
            edit::Node& matmul = *product.producer;
            round.take_over(node, matmul, {round.input(matmul).name, round.input(matmul, 1).name, bias.name});
            node.op_type = "Gemm";
            return true;
        }
    }
    return false;
}

ONNXLITE_LAZY bool fuse_transpose_into_gemm(Round& round, edit::Node& node) {
    const bool is_product = node.is("Gemm") || (round.opset() >= 11 && is_matrix_product(round, node));
    for (size_t side = 0; side < 2 && is_product; ++side) {
        const ValueFacts& operand = round.input(node, side);
        if (operand.comes_from("Transpose") && permutation_of(round, *operand.producer) == Shape{1, 0}) {
            const char* flag = side == 0 ? "transA" : "transB";
            node.op_type = "Gemm";
            node.set({flag, node.integer(flag) == 0});
            return round.set_input(node, side, round.input(*operand.producer));
        }
    }
    return false;
}

/// What a Pad adds in zeros, at the start of each axis and then at the end; or nothing.
ONNXLITE_LAZY std::vector<int64_t> zero_padding_of(Round& round, const edit::Node& pad) {
    const TensorInfo& given = round.input(pad, 1).info;
    std::vector<int64_t> pads;
    if (pad.text("mode", "constant") != "constant" || pad.real("value") != 0 ||
        !is_absent_or_filled(round, pad, 2, 0) || !pad.input(3).empty()) {
        return pads;
    }
    for (size_t i = 0; given.is_known() && i < given.values.size(); ++i) {
        pads.push_back(given.values[i].value());
    }
    return pad.attribute("pads") != nullptr ? pad.attribute("pads")->ints : pads;
}

ONNXLITE_LAZY bool fuse_pad_into_conv(Round& round, edit::Node& node) {
    const ValueFacts& source = round.input(node);
    const std::string_view automatic = node.text("auto_pad", "NOTSET");
    if (!node.is("Conv") || !source.comes_from("Pad") || (automatic != "NOTSET" && automatic != "VALID")) {
        return false;
    }
    const std::vector<int64_t> added = zero_padding_of(round, *source.producer);
    const size_t rank = added.size() / 2;
    const edit::Attribute* own = automatic == "NOTSET" ? node.attribute("pads") : nullptr;
    if (rank < 3 || (own != nullptr && own->ints.size() != 2 * (rank - 2))) {
        return false;
    }
    std::vector<int64_t> pads;
    for (size_t i = 0; i < 2 * rank; ++i) {
        const bool is_spatial = i % rank >= 2;
        const int64_t before = own != nullptr && is_spatial ? own->ints[pads.size()] : 0;
        if (added[i] < 0 || added[i] > (is_spatial ? INT32_MAX : 0) || before > INT32_MAX) {
            return false;
        }
        if (is_spatial) {
            pads.push_back(before + added[i]);
        }
    }
    node.unset("auto_pad");
    node.set({"pads", std::move(pads)});
    return round.set_input(node, 0, round.input(*source.producer));
}

}  // namespace onnxlite::detail
