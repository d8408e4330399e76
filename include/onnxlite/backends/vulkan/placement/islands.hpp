// Leaves to the CPU those islands of nodes that the device could run, but that are not worth two copies and a wait.
#pragma once

#include "onnxlite/backends/cpu/conv/channels_last_conv.hpp"
#include "onnxlite/backends/vulkan/placement/choose.hpp"

namespace onnxlite::detail::gpu {

/// An island is nodes of one block that hand values to one another on the device. One that lies between the model's
/// own inputs and outputs is always kept, and so is the one with the most work: that is what the user has asked for.
class Islands {
public:
    explicit Islands(Graph& graph) : graph_(graph), islands_(static_cast<size_t>(graph.nodes.size())) {}

    void drop_small_ones() {
        for_each_node([&](NodeId id) { join_producers(id); });
        for_each_node([&](NodeId id) { measure(id); });
        for_each_node([&](NodeId id) {
            if (is_candidate(id) && is_small(islands_[root_of(id)])) {
                graph_.nodes[id].why_on_cpu = "it lies among nodes on the CPU, and is not worth a copy";
            }
        });
    }

private:
    /// A core does about this many multiply-adds while a submission makes its way there and back.
    static constexpr double least_work = 1 << 21;

    struct Island {
        NodeId parent = none;
        double work = 0;
        bool meets_cpu = false;
    };

    template <class Visit>
    void for_each_node(const Visit& visit) const {
        for_each_sound_block(graph_, Graph::main, [&](BlockId block) {
            for (const NodeId id : graph_.blocks[block].nodes) {
                visit(id);
            }
        });
    }

    bool is_candidate(NodeId id) const { return graph_.nodes[id].why_on_cpu == nullptr; }

    /// An observer must not change where nodes run.
    bool computes_on_cpu(NodeId id) const {
        const Node& node = graph_.nodes[id];
        return !is_candidate(id) && node.why_on_cpu != Placer::shape_arithmetic && !node.is_kept &&
               !is_constant_node(graph_, node);
    }

    bool is_small(const Island& island) const {
        return island.meets_cpu && island.work < least_work && (island.work == 0 || island.work < most_work_);
    }

    NodeId root_of(NodeId id) {
        while (islands_[id].parent != none) {
            const NodeId parent = islands_[id].parent;
            islands_[id].parent = islands_[parent].parent != none ? islands_[parent].parent : parent;
            id = parent;
        }
        return id;
    }

    template <class Visit>
    void for_each_producer(const Node& node, const Visit& visit) const {
        for (const Vector<ValueId>* ids : {&node.inputs, &node.captures}) {
            for (const ValueId input : *ids) {
                const NodeId producer = input != none ? graph_.values[input].producer : none;
                if (producer != none && graph_.nodes[producer].block == node.block) {
                    visit(producer);
                }
            }
        }
    }

    void join_producers(NodeId id) {
        for_each_producer(graph_.nodes[id], [&](NodeId producer) {
            if (is_candidate(id) && is_candidate(producer) && root_of(id) != root_of(producer)) {
                islands_[root_of(id)].parent = root_of(producer);
            }
        });
    }

    /// Only layers count: any other node reads its operands about as fast as they can be copied. Each row of a layer's
    /// result meets all of its weights, and a size that is not known is taken to be large.
    double work_of(const Node& node) const {
        const ValueId weights = node.input(node.is("onnxlite.ChannelsLastConv") ? ChannelsLastConv::weights_input : 1);
        if (node.op->schema->family != OpFamily::Layer || weights == none || node.output() == none) {
            return 0;
        }
        const TensorInfo& result = graph_.values[node.output()].info;
        const Dim work = result.count(0, result.rank() - 1) * graph_.values[weights].info.count();
        return work.is_known() ? static_cast<double>(work.value()) : least_work;
    }

    void measure(NodeId id) {
        const Node& node = graph_.nodes[id];
        if (is_candidate(id)) {
            Island& island = islands_[root_of(id)];
            island.work += work_of(node);
            island.meets_cpu = island.meets_cpu || node.block != Graph::main;
            most_work_ = std::max(most_work_, island.work);
        }
        for_each_producer(node, [&](NodeId producer) {
            for (const auto& [inside, outside] : {std::pair(id, producer), std::pair(producer, id)}) {
                if (is_candidate(inside) && computes_on_cpu(outside)) {
                    islands_[root_of(inside)].meets_cpu = true;
                }
            }
        });
    }

    Graph& graph_;
    Vector<Island> islands_;  // For each node. The root of a tree speaks for its island.
    double most_work_ = 0;
};

}  // namespace onnxlite::detail::gpu
