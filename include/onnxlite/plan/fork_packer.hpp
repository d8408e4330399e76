// Gives buffers their offsets in a plan with forks, where steps of different branches must not share memory.
#pragma once

#include "onnxlite/plan/arena.hpp"
#include "onnxlite/plan/step_cost.hpp"

namespace onnxlite::detail {

/// What lives and dies within one branch is packed by itself, so that the branch reuses memory that is in its cache.
/// That block, and every other buffer that a fork touches, lives from the fork's first step to its last.
ONNXLITE_LAZY
class ForkPacker {
public:
    /// Call before steps are let to work in place.
    static constexpr void mark_shared(const Plan& plan, const Graph& graph, Vector<Region>& regions) {
        for (const Step& step : plan.steps) {
            for (const int slot : operands_of(plan, step, graph.nodes[step.node])) {
                if (step.fork == none || plan.slots[slot].home != Home::Arena) {
                    continue;
                }
                Region& region = regions[plan.slots[slot].base];
                if (fork_at(plan, region.last_step) == step.fork &&
                    plan.steps[region.last_step].branch != step.branch) {
                    region.is_shared = true;
                }
            }
        }
    }

    /// As `ArenaPacker::pack`.
    ONNXLITE_COLD constexpr int64_t pack(ArenaPacker& packer, const Plan& plan, Vector<Region>& regions,
                                         int64_t limit) {
        outer_ = regions;
        blocks_.clear();
        blocks_.resize(regions.size(), none);
        for (size_t first = 0, end = 0; first < regions.size(); first = end) {
            const int fork = fork_at(plan, regions[first].first_step);
            while (end < regions.size() && fork_at(plan, regions[end].first_step) == fork) {
                ++end;
            }
            for (int branch = 0; fork != none && branch < plan.forks[fork].branches; ++branch) {
                list_members(plan, regions, first, end, branch);
                pack_members(packer, plan.forks[fork], regions, limit);
            }
        }
        for (Region& region : outer_) {
            if (const int fork = fork_at(plan, region.first_step); fork != none) {
                region.first_step = plan.forks[fork].first;
            }
            if (const int fork = fork_at(plan, region.last_step); fork != none) {
                region.last_step = plan.forks[fork].end - 1;
            }
        }
        const int64_t bytes = packer.pack_closely(outer_, static_cast<int>(plan.steps.size()), limit);
        for (size_t i = 0; i < regions.size(); ++i) {
            regions[i].offset = blocks_[i] != none ? outer_[blocks_[i]].offset + regions[i].offset : outer_[i].offset;
        }
        return bytes;
    }

    constexpr void leave_room(size_t regions) {
        const size_t room = std::bit_ceil(2 * regions + 16);
        outer_.reserve(room);
        inner_.reserve(room);
        members_.reserve(room);
        blocks_.reserve(room);
    }

private:
    static constexpr int fork_at(const Plan& plan, int step) {
        return step < static_cast<int>(plan.steps.size()) ? plan.steps[step].fork : none;
    }

    /// The regions from `first` to `end` are those that one fork makes.
    constexpr void list_members(const Plan& plan, const Vector<Region>& regions, size_t first, size_t end, int branch) {
        members_.clear();
        for (size_t i = first; i < end; ++i) {
            const Region& region = regions[i];
            const Step& maker = plan.steps[region.first_step];
            if (region.needs_room() && maker.branch == branch && fork_at(plan, region.last_step) == maker.fork) {
                members_.push_back(static_cast<int>(i));
            }
        }
    }

    /// Among the outer regions, the first member stands for the whole block.
    constexpr void pack_members(ArenaPacker& packer, const Fork& fork, Vector<Region>& regions, int64_t limit) {
        inner_.clear();
        for (const int member : members_) {
            inner_.push_back({.bytes = regions[member].bytes,
                              .first_step = regions[member].first_step - fork.first,
                              .last_step = regions[member].last_step - fork.first});
        }
        const int64_t bytes = packer.pack(inner_, fork.end - fork.first, limit);
        for (size_t i = 0; i < members_.size(); ++i) {
            regions[members_[i]].offset = inner_[i].offset;
            outer_[members_[i]].bytes = i == 0 ? bytes : 0;
            blocks_[members_[i]] = members_[0];
        }
    }

    Vector<Region> outer_;
    Vector<Region> inner_;
    Vector<int> members_;  // The regions of `inner_`.
    Vector<int> blocks_;   // For each region, the outer one that holds it, or `none`.
};

}  // namespace onnxlite::detail
