// Cuts the main graph at its faulty nodes. A node's part is the most faulty nodes on any path to it, so the parts
// can run in turn, each with what the earlier ones and the faulty nodes would give it.
#pragma once

#include "onnxlite/toolkit/check/finding_log.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class PartFinder {
public:
    /// `graph` is sorted and pruned, with its functions not inlined. `is_faulty` covers the nodes of its main block.
    PartFinder(const Graph& graph, const Vector<int>& is_faulty, CheckReport& report)
        : graph_(graph), is_faulty_(is_faulty), report_(report), stages_(is_faulty.size(), 0) {}

    void find() {
        const Block& block = graph_.blocks[Graph::main];
        for (const NodeId id : block.nodes) {
            place(id);
        }
        for (const NodeId id : block.nodes) {
            for_each_read(id, [&](ValueId value) { note_read(id, value); });
        }
        for (const ValueId output : block.outputs) {
            add_output(output);
        }
        report_.node_count = static_cast<int>(block.nodes.size());
        std::erase_if(report_.parts, [](const GraphPart& part) { return part.outputs.empty(); });
    }

private:
    /// The stage of a sound node that reads only constants. Any part may compute it; the first counts it.
    static constexpr int constant_stage = -1;

    void for_each_read(NodeId id, const auto& visit) const {
        for (const Vector<ValueId>* reads : {&graph_.nodes[id].inputs, &graph_.nodes[id].captures}) {
            for (const ValueId value : *reads) {
                const NodeId producer = value == none ? none : graph_.values[value].producer;
                if (value != none && !graph_.is_ready(value) &&
                    (producer == none || stages_[producer] != constant_stage)) {
                    visit(value);
                }
            }
        }
    }

    void place(NodeId id) {
        int stage = is_faulty_[id] != 0 ? 0 : constant_stage;
        for_each_read(id, [&](ValueId value) {
            const NodeId producer = graph_.values[value].producer;
            stage = std::max(stage, producer == none ? 0 : stages_[producer] + is_faulty_[producer]);
        });
        stages_[id] = stage;
        report_.faulty_node_count += is_faulty_[id];
        part_of(id).node_count += 1 - is_faulty_[id];
        part_of(id).follows_fault = stage > 0;
    }

    GraphPart& part_of(NodeId id) {
        const auto index = static_cast<size_t>(std::max(stages_[id], 0));
        report_.parts.resize(std::max(report_.parts.size(), index + 1));
        return report_.parts[index];
    }

    void note_read(NodeId reader, ValueId value) {
        const NodeId producer = graph_.values[value].producer;
        const bool is_sound = is_faulty_[reader] == 0;
        if (is_sound && producer != none && is_faulty_[producer] == 0 && stages_[producer] == stages_[reader]) {
            return;
        }
        add_output(value);
        if (is_sound && is_new(stages_[reader], value)) {
            part_of(reader).inputs.emplace_back(graph_.values[value].name);
        }
    }

    void add_output(ValueId value) {
        const NodeId producer = graph_.values[value].producer;
        if (producer != none && is_faulty_[producer] == 0 && is_new(none, value)) {
            part_of(producer).outputs.emplace_back(graph_.values[value].name);
        }
    }

    /// Among the inputs of a stage, or with `none` among all outputs.
    bool is_new(int stage, ValueId value) {
        return listed_.insert({}, hash_pair(static_cast<uint64_t>(stage), static_cast<uint64_t>(value)), 0) ==
               NameMap::absent;
    }

    const Graph& graph_;
    const Vector<int>& is_faulty_;
    CheckReport& report_;
    Vector<int> stages_;
    NameMap listed_;
};

}  // namespace onnxlite::detail
