// Finds constants and nodes that are the same as an earlier one of their graph.
#pragma once

#include "onnxlite/toolkit/simplify/round.hpp"

namespace onnxlite::detail {

/// The first value that had each key.
class FirstValues {
public:
    /// Returns `facts` if it is the first.
    ONNXLITE_LAZY ValueFacts& find_or_add(std::string key, ValueFacts& facts) {
        const int place = places_.find(key);
        if (place != NameMap::absent) {
            firsts_[place].facts = firsts_[place].facts->is_gone ? &facts : firsts_[place].facts;
            return *firsts_[place].facts;
        }
        const int added = firsts_.add();
        firsts_[added] = {std::move(key), &facts};
        places_.insert(firsts_[added].key, added);
        return facts;
    }

private:
    struct First {
        std::string key = {};
        ValueFacts* facts = nullptr;
    };

    StableVector<First> firsts_;
    NameMap places_;
};

/// A key starts with its kind, and with the graph, since a value of one branch does not exist in another.
ONNXLITE_LAZY Writer start_key(char kind, const ValueFacts& facts) {
    Writer key;
    key.varint(static_cast<uint64_t>(kind)).varint(reinterpret_cast<uintptr_t>(facts.graph));
    return key;
}

ONNXLITE_LAZY Writer start_tensor_key(char kind, const ValueFacts& facts) {
    Writer key = start_key(kind, facts);
    key.integer(1, static_cast<int64_t>(facts.info.type));
    for (const Dim dim : facts.info.dims) {
        key.integer(2, dim.value());
    }
    return key;
}

ONNXLITE_LAZY bool have_same_elements(const edit::Initializer& tensor, std::string_view bytes) {
    RawElements elements;
    Error ignored;
    return elements.open(tensor, ignored) && elements.bytes() == bytes;
}

/// Large weights are told apart by their ends, so that most are never read.
ONNXLITE_LAZY void share_constant(Round& round, FirstValues& firsts, ValueFacts& facts) {
    RawElements elements;
    Error ignored;
    if (facts.is_output || facts.replacement != nullptr || facts.constant == nullptr ||
        facts.info.type == DataType::String || !elements.open(*facts.constant, ignored)) {
        return;
    }
    const std::string_view bytes = elements.bytes();
    const size_t end = std::min<size_t>(bytes.size(), 64);
    Writer key = start_tensor_key('c', facts);
    key.text(3, bytes.substr(0, end)).text(3, bytes.substr(bytes.size() - end));
    for (const bool with_hash : {false, true}) {
        key.integer(4, with_hash ? static_cast<int64_t>(hash_text(bytes)) : 0);
        ValueFacts& first = firsts.find_or_add(std::string(key.bytes()), facts);
        if (&first == &facts) {
            return;
        }
        if (have_same_elements(*first.constant, bytes)) {
            round.replace(facts, first);
            round.grow(-static_cast<int64_t>(bytes.size()));
            return;
        }
    }
}

/// False for an attribute that the key cannot tell from others.
ONNXLITE_LAZY bool add_to_key(Writer& key, const edit::Attribute& attribute) {
    key.text(4, attribute.name).integer(5, attribute.i).real(6, attribute.f).text(7, attribute.s);
    for (const int64_t number : attribute.ints) {
        key.integer(8, number);
    }
    for (const float number : attribute.floats) {
        key.real(9, number);
    }
    for (const std::string& text : attribute.strings) {
        key.text(10, text);
    }
    for (const edit::Initializer& tensor : attribute.tensors) {
        key.text(11, tensor.stored.source.bytes);
        if (is_in_memory(tensor) || stored_view(tensor).is_external()) {
            return false;
        }
    }
    return attribute.graphs.empty() && attribute.type < AttributeType::Type;
}

/// Nodes of one operator with the same inputs and attributes.
ONNXLITE_LAZY bool share_node(Round& round, FirstValues& firsts, edit::Node& node) {
    ValueFacts& result = round.output(node);
    if (node.outputs.size() != 1 || !node.is(node.op_type) || result.schema->random || marks_quantization(node) ||
        is_any_of(node, {"Constant", "Identity"})) {
        return false;
    }
    Writer key = start_key('n', result);
    key.text(2, node.op_type);
    for (const std::string& name : node.inputs) {
        key.text(3, name);
    }
    for (const edit::Attribute& attribute : node.attributes) {
        if (!add_to_key(key, attribute)) {
            return false;
        }
    }
    ValueFacts& first = round.value(firsts.find_or_add(std::string(key.bytes()), result).name);
    return &first != &result && round.forward(node, first);
}

/// Small tensors that hold the same sizes, however they were computed.
ONNXLITE_LAZY bool share_sizes(Round& round, FirstValues& firsts, edit::Node& node) {
    ValueFacts& result = round.output(node);
    if (!result.info.has_values || result.info.is_known() || node.outputs.size() != 1 || !node.is(node.op_type)) {
        return false;
    }
    Writer key = start_tensor_key('s', result);
    for (const Dim element : result.info.values) {
        if (element.is_unknown()) {
            return false;
        }
        key.integer(3, element.value());
    }
    ValueFacts& first = round.value(firsts.find_or_add(std::string(key.bytes()), result).name);
    return &first != &result && round.forward(node, first);
}

}  // namespace onnxlite::detail
