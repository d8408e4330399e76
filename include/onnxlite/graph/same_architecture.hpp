// Checks that two imported graphs compute the same but for their weights, and pairs their constants.
#pragma once

#include <algorithm>

#include "onnxlite/graph/replaceable.hpp"

namespace onnxlite::detail {

/// It walks back from the outputs, so the names of inner values, the order of nodes, and whether a tensor is an
/// initializer or a Constant make no difference.
ONNXLITE_LAZY
class ArchitectureMatch {
public:
    struct Pair {
        ValueId ours = none;
        ValueId theirs = none;
        const Node* reader = nullptr;  ///< Ours. Null for an output of the model.
    };

    ArchitectureMatch(const Graph& ours, const Graph& theirs, Error& error)
        : ours_(ours), theirs_(theirs), error_(error), twins_(static_cast<size_t>(ours.values.size()), none) {}

    ONNXLITE_COLD bool match() {
        if (!match_ports() || !match_blocks(Graph::main, Graph::main, nullptr)) {
            return false;
        }
        while (!pending_.empty()) {
            const Pair pair = pending_.back();
            pending_.pop_back();
            if (!match_values({behind_copies(ours_, pair.ours), behind_copies(theirs_, pair.theirs), pair.reader})) {
                return false;
            }
        }
        return true;
    }

    /// The model or its node, and then the parts.
    template <class... Parts>
    ONNXLITE_COLD bool differs(const Node* node, Parts... parts) const {
        fail(error_, ErrorCode::InvalidArgument, "the model differs from the compiled one");
        if (node != nullptr) {
            error_.append(" at its ");
            error_.append(node);
        }
        error_.append(": ");
        (error_.append(parts), ...);
        return false;
    }

    /// One for each place where a constant is read. Their types, shapes and elements are the caller's to compare.
    Vector<Pair> constants;

private:
    ONNXLITE_COLD bool match_ports() const {
        const Vector<ValueId>& ours = ours_.blocks[Graph::main].inputs;
        const Vector<ValueId>& theirs = theirs_.blocks[Graph::main].inputs;
        for (size_t i = 0; i < ours.size() && i < theirs.size(); ++i) {
            const Value& expected = ours_.values[ours[i]];
            const Value& given = theirs_.values[theirs[i]];
            const auto are_alike = [](Dim a, Dim b) { return a.value() == b.value(); };
            const Dims& dims = expected.info.dims;
            if (expected.name != given.name || expected.info.type != given.info.type ||
                !std::equal(dims.begin(), dims.end(), given.info.dims.begin(), given.info.dims.end(), are_alike)) {
                return differs(nullptr, "it has the input ", Quoted{given.name}, ", ", &given.info, "; expected ",
                               Quoted{expected.name}, ", ", &expected.info);
            }
        }
        for (size_t i = 0; i < ours_.output_names.size() && i < theirs_.output_names.size(); ++i) {
            if (ours_.output_names[i] != theirs_.output_names[i]) {
                return differs(nullptr, "it has the output ", Quoted{theirs_.output_names[i]}, "; expected ",
                               Quoted{ours_.output_names[i]});
            }
        }
        return true;
    }

    ONNXLITE_COLD bool match_blocks(BlockId our_id, BlockId their_id, const Node* holder) {
        const Block& ours = ours_.blocks[our_id];
        const Block& theirs = theirs_.blocks[their_id];
        if (ours.inputs.size() != theirs.inputs.size() || ours.outputs.size() != theirs.outputs.size()) {
            return differs(holder, "it has ", theirs.inputs.size(), " input(s) and ", theirs.outputs.size(),
                           " output(s); expected ", ours.inputs.size(), " and ", ours.outputs.size());
        }
        for (size_t i = 0; i < ours.inputs.size(); ++i) {
            twins_[ours.inputs[i]] = theirs.inputs[i];
        }
        for (size_t i = 0; i < ours.outputs.size(); ++i) {
            pending_.push_back({ours.outputs[i], theirs.outputs[i], holder});
        }
        return true;
    }

    ONNXLITE_COLD bool match_values(const Pair& pair) {
        if (pair.ours == none || pair.theirs == none) {
            return pair.ours == pair.theirs || differs(pair.reader, "it has other operands");
        }
        const Value& ours = ours_.values[pair.ours];
        const Value& theirs = theirs_.values[pair.theirs];
        if (ours.constant != none && theirs.constant != none) {
            constants.push_back(pair);
            return true;
        }
        if (twins_[pair.ours] != none || ours.producer == none || theirs.producer == none) {
            return twins_[pair.ours] == pair.theirs || reads_otherwise(pair);
        }
        const Node& our_node = ours_.nodes[ours.producer];
        const Node& their_node = theirs_.nodes[theirs.producer];
        for (int i = 0; i < our_node.output_count(); ++i) {
            if (our_node.outputs[i] != none) {
                twins_[our_node.outputs[i]] = their_node.output(i);
            }
        }
        return match_nodes(our_node, their_node) && (twins_[pair.ours] == pair.theirs || reads_otherwise(pair));
    }

    bool reads_otherwise(const Pair& pair) const {
        return differs(pair.reader, Quoted{theirs_.values[pair.theirs].name}, " is not computed as ",
                       Quoted{ours_.values[pair.ours].name}, " is");
    }

    ONNXLITE_COLD bool match_nodes(const Node& ours, const Node& theirs) {
        if (ours.op_type != theirs.op_type || ours.domain != theirs.domain) {
            return differs(&ours, "it has ", Quoted{theirs.op_type}, " in that place");
        }
        if (ours.version != theirs.version) {
            return differs(&ours, "it has opset ", theirs.version, "; expected ", ours.version);
        }
        if (ours.output_count() != theirs.output_count() || ours.attributes.size() != theirs.attributes.size()) {
            return differs(&ours, "it has other outputs or attributes");
        }
        for (int i = 0; i < ours.input_count() || i < theirs.input_count(); ++i) {
            pending_.push_back({ours.input(i), theirs.input(i), &ours});
        }
        for (const Attribute& attribute : ours.attributes) {
            const Attribute* other = theirs.attributes.find(attribute.name);
            if (other == nullptr || !are_equal(attribute, *other)) {
                return differs(&ours, "it has another value for the attribute ", Quoted{attribute.name});
            }
            pending_.push_back({attribute.tensor, other->tensor, &ours});
            if (attribute.graph != none && !match_blocks(attribute.graph, other->graph, &ours)) {
                return false;
            }
        }
        return true;
    }

    static bool are_equal(const Attribute& a, const Attribute& b) {
        const auto same_bits = [](float x, float y) {
            return std::bit_cast<uint32_t>(x) == std::bit_cast<uint32_t>(y);
        };
        return a.type == b.type && a.i == b.i && same_bits(a.f, b.f) && a.s == b.s &&
               std::equal(a.ints.begin(), a.ints.end(), b.ints.begin(), b.ints.end()) &&
               std::equal(a.floats.begin(), a.floats.end(), b.floats.begin(), b.floats.end(), same_bits) &&
               std::equal(a.strings.begin(), a.strings.end(), b.strings.begin(), b.strings.end());
    }

    const Graph& ours_;
    const Graph& theirs_;
    Error& error_;
    Vector<ValueId> twins_;  // For each of our values that has been reached.
    Vector<Pair> pending_;
};

}  // namespace onnxlite::detail
