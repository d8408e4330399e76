// What an executor tells about the nodes and the steps on a device.
#pragma once

#include "onnxlite/exec/options.hpp"
#include "onnxlite/plan/device.hpp"

namespace onnxlite::detail {

inline Place place_of(const Node& node) {
    if (node.op->is_transfer) {
        return Place::Transfer;
    }
    return node.op->is_on_device ? Place::Device : Place::Cpu;
}

inline std::string_view reason_of(const Node& node) {
    return node.why_on_cpu != nullptr ? node.why_on_cpu : "";
}

ONNXLITE_LAZY ONNXLITE_COLD Vector<NodePlacement> placement_of(const Graph& graph) {
    Vector<NodePlacement> placement;
    graph.for_each_block(Graph::main, [&](BlockId block) {
        for (const NodeId id : graph.blocks[block].nodes) {
            const Node& node = graph.nodes[id];
            placement.push_back({node.name, node.op_type, place_of(node), reason_of(node), node.source.index,
                                 reason_of(node) == Placer::shape_arithmetic});
        }
    });
    return placement;
}

/// The host only puts a device's steps into a queue, and later waits for them all. So they get the device's own times,
/// and all steps are laid end to end.
ONNXLITE_LAZY ONNXLITE_COLD void take_device_times(const DeviceQueue& queue, std::vector<StepProfile>& profile) {
    double end = 0;
    for (size_t i = 0; i < profile.size(); ++i) {
        StepProfile& step = profile[i];
        step.seconds = step.place == Place::Cpu ? step.seconds : queue.seconds_of(static_cast<int>(i));
        step.start_seconds = end + step.planning_seconds;
        end = step.start_seconds + step.seconds;
    }
}

}  // namespace onnxlite::detail
