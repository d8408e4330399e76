// The Target of an executor on a device: the rules of the CPU, and then the placement of every node.
#pragma once

#include "onnxlite/backends/vulkan/placement/add_transfers.hpp"
#include "onnxlite/backends/vulkan/placement/caches.hpp"
#include "onnxlite/backends/vulkan/placement/islands.hpp"
#include "onnxlite/backends/vulkan/queue.hpp"
#include "onnxlite/backends/vulkan/subjects.hpp"
#include "onnxlite/passes/sweep.hpp"

namespace onnxlite::detail::gpu {

/// The CPU's rules fuse epilogues and keep images channels-last, which suits a GPU as well. The device then takes over
/// the nodes that they leave, fused ones too. So whatever stays behind runs on the CPU's fast kernels.
class VulkanTarget final : public DeviceTarget {
public:
    VulkanTarget(std::shared_ptr<Gpu> gpu, Pipelines& pipelines, OpRegistry& registry, Precision precision)
        : gpu_(std::move(gpu)), pipelines_(pipelines), definitions_(registry, subjects, gpu_->facts(), precision) {
        std::copy_if(registry.target.rules.begin(), registry.target.rules.end(), std::back_inserter(shared_rules_),
                     [](const ListedRule& listed) { return !listed.is_for_cpu_alone; });
        registry.target.rules = shared_rules_;
        registry.target.placer = this;
        for (const Subject& subject : subjects) {
            for (const Rule rule : subject.rules) {
                own_rules_.push_back(rule);
            }
        }
    }

    std::shared_ptr<DeviceWeights> make_weights() const override { return std::make_shared<Weights>(gpu_, pipelines_); }

    bool place(Sweeper& sweeper) const override {
        Graph& graph = sweeper.graph();
        prune(graph);
        choose(sweeper.lowering(), 0);
        Islands(graph).drop_small_ones();
        place_caches(graph);
        move_to_device(graph);
        const NodeId first_added = graph.nodes.size();
        if (!sweeper.apply(own_rules_)) {
            return false;
        }
        choose(sweeper.lowering(), first_added);
        move_to_device(graph);
        TransferAdder transfers(graph, definitions_);
        for_each_sound_block(graph, Graph::main, [&](BlockId block) { transfers.add_to(block); });
        prune(graph);
        return true;
    }

private:
    void choose(Lowering& lowering, NodeId first) const {
        NodeChoice choice(lowering, definitions_);
        for_each_sound_block(lowering.graph(), Graph::main, [&](BlockId block) { choice.choose(block, first); });
    }

    void move_to_device(Graph& graph) const {
        for_each_sound_block(graph, Graph::main, [&](BlockId block) {
            for (const NodeId id : graph.blocks[block].nodes) {
                Node& node = graph.nodes[id];
                if (node.why_on_cpu == nullptr && !node.op->is_on_device) {
                    bind_operator(node, *definitions_.find(node));
                }
            }
        });
    }

    std::shared_ptr<Gpu> gpu_;
    Pipelines& pipelines_;
    Definitions definitions_;
    std::vector<ListedRule> shared_rules_;
    Vector<Rule> own_rules_;
};

}  // namespace onnxlite::detail::gpu
