// Collects faults, merges those that have one cause, and says where their nodes stand in the file.
#pragma once

#include <algorithm>

#include "onnxlite/exec/load_messages.hpp"
#include "onnxlite/toolkit/check/check.hpp"
#include "onnxlite/toolkit/check/finding_kinds.hpp"

namespace onnxlite::detail {

/// A key for a `NameMap` that is made of two numbers.
constexpr uint64_t hash_pair(uint64_t first, uint64_t second) {
    return (first * 0x9e3779b97f4a7c15 + second) * 0x100000001b3;
}

/// The message begins by naming the node.
ONNXLITE_LAZY bool is_about(const Error& error, const Node& node) {
    return error.message().starts_with(Error(error.code(), &node).message());
}

ONNXLITE_LAZY Finding make_finding(FaultKind kind, const Error& error) {
    const FindingKind& known = finding_kinds[static_cast<int>(kind)];
    return {known.code, level_of(kind), std::string(error.message()), known.hint, {}};
}

ONNXLITE_LAZY
class FindingLog final : public FaultListener {
public:
    explicit FindingLog(Graph& graph) : graph_(graph) {}

    void on_node_list(const NodeList& list) override { lists_.push_back(list); }

    void on_fault(const Fault& fault, const Error& error) override {
        const uint64_t cause = hash_pair(hash_text(subject_of(fault, error)), static_cast<uint64_t>(fault.kind));
        if (causes_.insert({}, cause, static_cast<int>(findings_.size())) == NameMap::absent) {
            findings_.push_back(make_finding(fault.kind, error));
        }
        if (fault.node != none && fault.kind != FaultKind::OpsetTooNew) {
            mentions_.push_back({causes_.find({}, cause), fault.node});
        }
        if (level_of(fault.kind) == MessageLevel::Error) {
            errors_.push_back(fault);
        }
        if (fault.value != none) {
            forget(graph_.values[fault.value], fault.kind);
        }
    }

    const Vector<Fault>& errors() const { return errors_; }

    /// The node of the main graph that holds this one, or is it.
    NodeId outermost(NodeId id) const {
        while (list_of(id).parent != none) {
            id = list_of(id).parent;
        }
        return id;
    }

    std::vector<Finding> take_findings() {
        NameMap listed;
        for (const Mention& mention : mentions_) {
            // The copies of a function's node read their operator's name from the same bytes, and count as one.
            const Node& node = graph_.nodes[mention.node];
            const uint64_t in_file = hash_pair(reinterpret_cast<uintptr_t>(node.source_type.data()),
                                               static_cast<uint64_t>(node.source_index));
            if (listed.insert({}, hash_pair(in_file, static_cast<uint64_t>(mention.finding)), 0) == NameMap::absent) {
                findings_[static_cast<size_t>(mention.finding)].nodes.push_back(place_of(mention.node));
            }
        }
        std::vector<Finding> ordered;
        for (const MessageLevel level : {MessageLevel::Error, MessageLevel::Warning, MessageLevel::Info}) {
            for (Finding& finding : findings_) {
                if (finding.severity == level) {
                    ordered.push_back(std::move(finding));
                }
            }
        }
        return ordered;
    }

private:
    struct Mention {
        int finding;
        NodeId node;
    };

    /// Faults of one kind and one subject are one finding.
    std::string_view subject_of(const Fault& fault, const Error& error) const {
        if (fault.kind == FaultKind::UndefinedValue) {
            return graph_.values[fault.value].name;
        }
        if (fault.kind == FaultKind::MissingOpset) {
            return graph_.nodes[fault.node].domain;
        }
        if (fault.kind == FaultKind::ExternalData && fault.value != none) {
            for (const EntryView entry : StoredTensorView(graph_.constant_of(fault.value).message).external_data()) {
                if (entry.key() == "location") {
                    return entry.value();
                }
            }
        }
        return error.message();
    }

    /// Makes a faulty value an input of no type, so that nothing reads it or reports it again. A tensor whose data
    /// is merely out of reach keeps its type and its shape.
    void forget(Value& value, FaultKind kind) const {
        value.info.reset();
        if (kind == FaultKind::ExternalData && graph_.constants[value.constant].origin == Constant::Origin::Stored) {
            const StoredTensorView stored(graph_.constants[value.constant].message);
            value.info.type = stored.data_type();
            value.info.set_shape(stored.shape());
        }
        value.constant = none;
        value.is_constant = false;
    }

    const NodeList& list_of(NodeId id) const {
        const auto is_before = [](NodeId node, const NodeList& list) { return node < list.first; };
        return *(std::upper_bound(lists_.begin(), lists_.end(), id, is_before) - 1);
    }

    NodePlace place_of(NodeId id) const {
        constexpr size_t longest_name = 200;  // Every node inside repeats the path.
        const Node& node = graph_.nodes[id];
        NodePlace place{
            std::string(node.name), std::string(node.op_type), std::string(node.domain), node.source_index, {}};
        for (const NodeList* list = &list_of(id); list->parent != none; list = &list_of(list->parent)) {
            const Node& parent = graph_.nodes[list->parent];
            std::string step(parent.name.substr(0, longest_name));
            step += step.empty() ? '#' + std::to_string(parent.source_index) + '.' : ".";
            step.append(list->name.substr(0, longest_name)).append(place.path.empty() ? "" : " > ");
            place.path = step + place.path;
        }
        return place;
    }

    Graph& graph_;
    Vector<NodeList> lists_;  // In the order of their first ids.
    Vector<Fault> errors_;
    Vector<Mention> mentions_;
    std::vector<Finding> findings_;
    NameMap causes_;
};

}  // namespace onnxlite::detail
