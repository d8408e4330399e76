// Puts independent nodes side by side, so that the device can run them at the same time.
#pragma once

#include <unordered_map>

#include "onnxlite/backends/vulkan/operator.hpp"

namespace onnxlite::detail::gpu {

/// Observers and custom operators keep their order.
constexpr bool has_effect(const Node& node) {
    return node.is_kept || node.kind == 0;
}

/// Each node comes as late as the longest chain after it allows. That takes no more barriers than the earliest would,
/// and less memory. `nodes` are in an order that can run.
inline void order_in_waves(const Graph& graph, std::vector<NodeId>& nodes) {
    std::unordered_map<ValueId, int> steps_after;
    std::vector<std::pair<int, size_t>> keys;
    int after_effect = 0;
    for (size_t position = nodes.size(); position-- > 0;) {
        const Node& node = graph.nodes[nodes[position]];
        int steps = has_effect(node) ? after_effect : 0;
        for (const ValueId id : node.outputs) {
            steps = id != none ? std::max(steps, steps_after[id]) : steps;
        }
        steps += node.op->is_on_device && !node.op->schema->reshapes ? 1 : 0;
        after_effect = has_effect(node) ? steps : after_effect;
        for (const Vector<ValueId>* ids : {&node.inputs, &node.captures}) {
            for (const ValueId id : *ids) {
                steps_after[id] = std::max(steps_after[id], steps);
            }
        }
        keys.emplace_back(-steps, position);
    }
    std::sort(keys.begin(), keys.end());
    const std::vector<NodeId> before = nodes;
    std::transform(keys.begin(), keys.end(), nodes.begin(), [&](const auto& key) { return before[key.second]; });
}

}  // namespace onnxlite::detail::gpu
