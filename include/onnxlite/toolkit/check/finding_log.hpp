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

ONNXLITE_LAZY Finding make_finding(FaultKind kind, const Error& error) {
    const FindingKind& known = finding_kinds[static_cast<int>(kind)];
    return {known.code, level_of(kind), std::string(error.message()), known.hint, {}};
}

ONNXLITE_LAZY
class FindingLog final : public FaultListener {
public:
    explicit FindingLog(Graph& graph) : graph_(graph) {}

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
        while (graph_.file_nodes[id].parent != none) {
            id = graph_.file_nodes[id].parent;
        }
        return id;
    }

    std::vector<Finding> take_findings() {
        NameMap listed;
        for (const Mention& mention : mentions_) {
            // The copies of a function's node count as one.
            const auto in_file = static_cast<uint64_t>(graph_.file_nodes[mention.node].offset);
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

    NodePlace place_of(NodeId id) const {
        constexpr size_t longest_name = 200;  // Every node inside repeats the path.
        const Node& node = graph_.nodes[id];
        NodePlace place{
            std::string(node.name), std::string(node.op_type), std::string(node.domain), node.source.index, {}};
        for (FileNode at = graph_.file_nodes[id]; at.parent != none; at = graph_.file_nodes[at.parent]) {
            const Node& parent = graph_.nodes[at.parent];
            std::string step(parent.name.substr(0, longest_name));
            step += step.empty() ? '#' + std::to_string(parent.source.index) + '.' : ".";
            step.append(at.list.substr(0, longest_name)).append(place.path.empty() ? "" : " > ");
            place.path = step + place.path;
        }
        return place;
    }

    Graph& graph_;
    Vector<Fault> errors_;
    Vector<Mention> mentions_;
    std::vector<Finding> findings_;
    NameMap causes_;
};

}  // namespace onnxlite::detail
