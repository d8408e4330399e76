// Keeps all writers and readers of a cache on one side, since that is where its rows lie.
#pragma once

#include "onnxlite/backends/cpu/cache/cached_attention.hpp"
#include "onnxlite/backends/vulkan/placement/choose.hpp"

namespace onnxlite::detail::gpu {

/// A node with the numbers of its ties. A writer of one cache has that one twice.
struct CacheUser {
    Node* node;
    std::array<int64_t, 2> ties;
};

inline std::vector<CacheUser> cache_users(Graph& graph) {
    std::vector<CacheUser> users;
    for_each_sound_block(graph, Graph::main, [&](BlockId block) {
        for (const NodeId id : graph.blocks[block].nodes) {
            Node& node = graph.nodes[id];
            if (node.is("onnxlite.ExtendCache")) {
                const int tie = node.spec_as<ExtendCache::Spec>().cache;
                users.push_back({&node, {tie, tie}});
            } else if (node.is("onnxlite.CachedAttention")) {
                const auto& spec = node.spec_as<CachedAttention::Spec>();
                users.push_back({&node, {spec.keys, spec.values}});
            } else if (node.is("onnxlite.CachedGroupAttention")) {
                users.push_back(
                    {&node, {node.attributes.integer("key_cache"), node.attributes.integer("value_cache")}});
            }
        }
    });
    return users;
}

/// After the nodes have been chosen, and before they move.
inline void place_caches(Graph& graph) {
    for (CacheTie& tie : graph.caches) {
        tie.is_on_device = tie.role != CacheRole::None;
    }
    const std::vector<CacheUser> users = cache_users(graph);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const auto& [node, ties] : users) {
            bool& first = graph.caches[ties[0]].is_on_device;
            bool& second = graph.caches[ties[1]].is_on_device;
            if (node->why_on_cpu == nullptr && !(first && second)) {
                node->why_on_cpu = "a node on the CPU shares its cache";
            }
            if (node->why_on_cpu != nullptr && (first || second)) {
                first = second = false;
                has_changed = true;
            }
        }
    }
}

}  // namespace onnxlite::detail::gpu
