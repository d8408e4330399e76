// What the rules of one round over a document share, and the questions that several of them ask.
#pragma once

#include "onnxlite/toolkit/edit/document_rewriter.hpp"
#include "onnxlite/toolkit/edit/origin.hpp"
#include "onnxlite/toolkit/simplify/simplify.hpp"

namespace onnxlite::detail {

/// What lasts from round to round.
struct Optimization {
    edit::Document& document;
    const edit::OptimizeOptions& options;
    AddOperators add_runnable;
    edit::UniqueNames names{document.graph};
    int64_t growth_left = options.max_growth_bytes;
};

/// Names must be unique across subgraphs, since rules move the reading of a value from one graph to another.
class Round : public DocumentRewriter {
public:
    ONNXLITE_LAZY Round(Optimization& optimization, const OpRegistry& registry)
        : DocumentRewriter(optimization.document, registry, optimization.names), optimization_(optimization) {}

    Optimization& optimization() { return optimization_; }
    int64_t opset() const { return opset_; }

    ONNXLITE_LAZY bool uses_only_first_output(const edit::Node& node) {
        for (size_t i = 1; i < node.outputs.size(); ++i) {
            if (output(node, i).readers > 0) {
                return false;
            }
        }
        return !node.output().empty();
    }

    ONNXLITE_LAZY bool may_grow(int64_t bytes) const {
        return bytes <= optimization_.growth_left && bytes <= optimization_.options.max_growth_bytes / 4;
    }

    /// Takes `bytes` from what the weights may still grow by, or gives them back.
    ONNXLITE_LAZY void grow(int64_t bytes) {
        optimization_.growth_left = std::min(optimization_.growth_left - bytes, optimization_.options.max_growth_bytes);
    }

private:
    Optimization& optimization_;
    int64_t opset_ = optimization_.document.opset();
};

ONNXLITE_LAZY Tensor int64_list(const Shape& numbers) {
    return Tensor::copy_of({numbers.data(), {numbers.size()}}).value();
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
