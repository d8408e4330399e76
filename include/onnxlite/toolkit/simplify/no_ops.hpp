// Nodes that give one of their inputs back, and casts that need not be.
#pragma once

#include "onnxlite/toolkit/simplify/round.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY bool is_list_of(const edit::Node& node, std::string_view name, int64_t number) {
    const edit::Attribute* attribute = node.attribute(name);
    return attribute == nullptr ||
           std::all_of(attribute->ints.begin(), attribute->ints.end(), [&](int64_t item) { return item == number; });
}

ONNXLITE_LAZY bool is_absent_or_filled(Round& round, const edit::Node& node, size_t index, double number) {
    return node.input(index).empty() || is_filled_with(round.input(node, index), number);
}

ONNXLITE_LAZY bool copies_first_input(Round& round, const edit::Node& node) {
    const ValueFacts& source = round.input(node);
    const ValueFacts& result = round.output(node);
    const bool keeps_shape = are_shaped_alike(source.info, result.info);
    if (result.schema->reshapes || is_any_of(node, {"Expand", "Tile"})) {
        return keeps_shape;
    }
    if (is_any_of(node, {"Cast", "CastLike"})) {
        // A cast to a float8 type may saturate.
        return source.info.type == result.info.type && source.info.type != DataType::Undefined &&
               source.info.type < DataType::Float8E4M3FN;
    }
    if (is_any_of(node, {"Concat", "Sum", "Max", "Min", "Mean"})) {
        return node.inputs.size() == 1;
    }
    if (is_any_of(node, {"MaxPool", "AveragePool"})) {
        return is_list_of(node, "kernel_shape", 1) && is_list_of(node, "strides", 1) && is_list_of(node, "pads", 0);
    }
    if (node.is("Slice")) {
        return keeps_shape && is_absent_or_filled(round, node, 4, 1);
    }
    if (node.is("Pad")) {
        return is_absent_or_filled(round, node, 1, 0) && is_list_of(node, "pads", 0) && is_list_of(node, "paddings", 0);
    }
    if (node.is("Dropout")) {
        return is_absent_or_filled(round, node, 2, 0) && (round.opset() >= 7 || node.integer("is_test") != 0);
    }
    return node.is("Identity") || (node.is("Split") && node.outputs.size() == 1) ||
           (node.is("Relu") && source.comes_from("Relu"));
}

ONNXLITE_LAZY bool remove_copy(Round& round, edit::Node& node) {
    return !node.input().empty() && copies_first_input(round, node) && round.uses_only_first_output(node) &&
           round.forward(node, round.input(node));
}

/// `other` leaves the shape of `kept` as it is, however they are broadcast.
ONNXLITE_LAZY bool leaves_shape(const ValueFacts& kept, const ValueFacts& other, const ValueFacts& result) {
    return are_shaped_alike(kept.info, result.info) || (other.info.ranked && other.info.rank() == 0);
}

/// x + 0, x * 1 and the like.
ONNXLITE_LAZY bool remove_neutral_operand(Round& round, edit::Node& node) {
    const Schema& schema = *round.output(node).schema;
    for (size_t side = 0; schema.neutral >= 0 && side < (schema.commutative ? 2U : 1U); ++side) {
        ValueFacts& kept = round.input(node, side);
        const ValueFacts& other = round.input(node, 1 - side);
        if (leaves_shape(kept, other, round.output(node)) && is_filled_with(other, schema.neutral)) {
            return round.forward(node, kept);
        }
    }
    return false;
}

ONNXLITE_LAZY bool remove_decided_where(Round& round, edit::Node& node) {
    for (size_t side = 1; node.is("Where") && side <= 2; ++side) {
        ValueFacts& chosen = round.input(node, side);
        if (are_shaped_alike(chosen.info, round.output(node).info) &&
            is_filled_with(round.input(node), side == 1 ? 1 : 0)) {
            return round.forward(node, chosen);
        }
    }
    return false;
}

ONNXLITE_LAZY bool remove_double_negation(Round& round, edit::Node& node) {
    const ValueFacts& source = round.input(node);
    return is_any_of(node, {"Not", "Neg"}) && source.comes_from(node.op_type) &&
           round.forward(node, round.input(*source.producer));
}

/// Every value of `narrow` is one of `wide`.
ONNXLITE_LAZY bool holds_exactly(DataType wide, DataType narrow) {
    const bool are_plain = wide < DataType::Float8E4M3FN && narrow < DataType::Float8E4M3FN;
    if (narrow == DataType::Bool) {
        return are_plain && (is_integer(wide) || is_real(wide));
    }
    const bool are_reals = is_real(wide) && is_real(narrow);
    const bool are_integers =
        is_integer(wide) && is_integer(narrow) && (is_signed_integer(wide) || !is_signed_integer(narrow));
    return are_plain && (are_reals || are_integers) && element_size(wide) > element_size(narrow);
}

ONNXLITE_LAZY bool simplify_cast(Round& round, edit::Node& node) {
    const ValueFacts& source = round.input(node);
    const DataType type = round.output(node).info.type;
    if (node.is("CastLike") && type != DataType::Undefined) {
        std::vector<edit::Attribute> attributes = node.attributes;
        attributes.emplace_back("to", type);
        return round.rewrite(node, "Cast", {source.name}, std::move(attributes));
    }
    if (!node.is("Cast") || !source.comes_from("Cast") || type == DataType::String || type >= DataType::Float8E4M3FN) {
        return false;
    }
    const ValueFacts& original = round.input(*source.producer);
    return holds_exactly(source.info.type, original.info.type) && round.set_input(node, 0, original);
}

}  // namespace onnxlite::detail
