// What the rules know of a value, and the questions that several of them ask.
#pragma once

#include <algorithm>

#include "onnxlite/ops/api/schema.hpp"
#include "onnxlite/toolkit/edit/origin.hpp"

namespace onnxlite::detail {

struct ValueFacts {
    std::string name;
    TensorInfo info;
    edit::Graph* graph = nullptr;
    edit::Node* producer = nullptr;
    const Schema* schema = nullptr;  ///< Of the producer, if rules may rely on what it does.
    const edit::Initializer* constant = nullptr;
    ValueFacts* replacement = nullptr;
    int readers = 0;   ///< Never too few. A graph's output counts as one.
    int added = none;  ///< For a constant of this round, its place among those.
    bool is_output = false;
    bool is_gone = false;  ///< Nothing defines it any more, since nothing reads it.

    /// Its producer is that operator.
    ONNXLITE_LAZY bool comes_from(std::string_view op_type) const { return schema != nullptr && producer->is(op_type); }
};

ONNXLITE_LAZY Tensor int64_list(const Shape& numbers) {
    return Tensor::copy_of({numbers.data(), {numbers.size()}}).value();
}

/// The two have the same shape on every run.
ONNXLITE_LAZY bool have_same_shape(const ValueFacts& a, const ValueFacts& b) {
    return a.info.ranked && b.info.ranked && a.info.dims == b.info.dims;
}

/// Every element is known to be `number`.
ONNXLITE_LAZY bool is_filled_with(const ValueFacts& facts, double number) {
    if (facts.info.is_known()) {
        bool is_filled = true;
        for (size_t i = 0; i < facts.info.values.size(); ++i) {
            is_filled = is_filled && facts.info.number(static_cast<int64_t>(i)) == number;
        }
        return is_filled;
    }
    // Bounded, since this is asked for each reader.
    constexpr int64_t most_bytes = 65536;
    const DataType type = facts.info.type;
    const bool is_number = is_real(type) || is_integer(type) || type == DataType::Bool;
    if (facts.constant == nullptr || !is_number || raw_size_of(*facts.constant) > most_bytes) {
        return false;
    }
    const Result<Tensor> elements = facts.constant->load();
    for (size_t i = 0; elements && i < elements->size(); ++i) {
        if (number_at(*elements, i) != number) {
            return false;
        }
    }
    return elements.has_value();
}

ONNXLITE_LAZY bool is_any_of(const edit::Node& node, std::initializer_list<std::string_view> op_types) {
    return node.is(node.op_type) && std::find(op_types.begin(), op_types.end(), node.op_type) != op_types.end();
}

/// Runtimes recognise a quantised operator by the pairs around it, so these are never folded or shared.
ONNXLITE_LAZY bool marks_quantization(const edit::Node& node) {
    return node.op_type == "QuantizeLinear" || node.op_type == "DequantizeLinear";
}

ONNXLITE_LAZY bool has_subgraphs(const edit::Node& node) {
    return std::any_of(node.attributes.begin(), node.attributes.end(),
                       [](const edit::Attribute& attribute) { return !attribute.graphs.empty(); });
}

}  // namespace onnxlite::detail
