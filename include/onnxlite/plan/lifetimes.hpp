// Once a plan has its steps: how long each buffer lives, which are overwritten in place, and where they all lie.
#pragma once

#include <algorithm>

#include "onnxlite/plan/device_waves.hpp"
#include "onnxlite/plan/fork_finder.hpp"
#include "onnxlite/plan/fork_packer.hpp"

namespace onnxlite::detail {

/// Until `finish`, the `base` of an arena slot is a region, and that of a dynamic slot the last step to use it.
class Lifetimes {
public:
    constexpr void clear() { regions_.clear(); }
    constexpr Vector<Region>& regions() { return regions_; }

    ONNXLITE_COLD constexpr Slot add_region(int64_t bytes, int step, int widening) {
        regions_.push_back({.bytes = bytes, .first_step = step, .last_step = step, .widening = widening});
        return {Home::Arena, static_cast<int>(regions_.size()) - 1, 0};
    }

    constexpr void touch(Slot& slot, int step) {
        if (slot.home == Home::Arena) {
            regions_[slot.base].last_step = step;
        } else if (slot.home == Home::Dynamic) {
            slot.base = step;
        }
    }

    ONNXLITE_COLD constexpr void finish(Plan& plan, const Graph& graph, bool binds_outputs, int64_t limit,
                                        int threads) {
        const int steps = static_cast<int>(plan.steps.size());
        for (const int output : plan.outputs) {
            touch(plan.slots[output], steps);
        }
        const auto is_on_device = [&](const Step& step) { return graph.nodes[step.node].op->is_on_device; };
        plan.device_bytes = 0;
        if (ONNXLITE_HAS_OS && std::any_of(plan.steps.begin(), plan.steps.end(), is_on_device)) {
            pack_with_device(plan, graph, binds_outputs, limit);
        } else if (!(ONNXLITE_HAS_OS && threads > 1 && pack_with_forks(plan, graph, binds_outputs, limit, threads))) {
            const bool may_overlap = merge_regions(plan, graph, binds_outputs);
            plan.arena_bytes =
                may_overlap ? pack_tightly(plan, graph, limit) : packer_.pack_closely(regions_, steps, limit);
        }
        plan.first_release.resize(plan.steps.size(), none);
        for (size_t i = 0; i < plan.slots.size(); ++i) {
            place(plan, static_cast<int>(i));
        }
    }

    constexpr void leave_room(Plan& plan) {
        leave_room_in(regions_);
        packer_.leave_room(regions_.size());
        if (plan.work_at_search > 0) {
            unforked_.reserve(std::bit_ceil(2 * regions_.size() + 16));
            fork_finder_.leave_room(plan);
            fork_packer_.leave_room(regions_.size());
        }
    }

private:
    ONNXLITE_COLD constexpr void pack_with_device(Plan& plan, const Graph& graph, bool binds_outputs, int64_t limit) {
        const int steps = static_cast<int>(plan.steps.size());
        const DeviceWaves<> waves(plan, graph, regions_);
        merge_regions(plan, graph, binds_outputs);
        waves.prolong(regions_);
        plan.arena_bytes = packer_.pack(regions_, steps, limit);
        plan.device_bytes = packer_.pack(regions_, steps, limit, 0, true);
    }

    constexpr int root_of(const Slot& slot) const {
        if (slot.home != Home::Arena) {
            return none;
        }
        return regions_[slot.base].merged_into != none ? regions_[slot.base].merged_into : slot.base;
    }

    ONNXLITE_COLD constexpr void run_in_place(const Plan& plan, int step, int inputs) {
        const int* operands = plan.operands.data() + plan.steps[step].first_operand;
        const int target = root_of(plan.slots[operands[inputs]]);
        // `in_place` has 32 bits. Trying every input of a long list would take quadratic time.
        for (int i = 0; i < inputs && i < 32 && target != none; ++i) {
            const int source = root_of(plan.slots[operands[i]]);
            if (source != none && regions_[source].last_step == step && !regions_[source].is_shared &&
                regions_[source].bytes == regions_[target].bytes &&
                regions_[source].widening == regions_[target].widening && may_overwrite(plan, step, inputs, source)) {
                regions_[target].merged_into = source;
                regions_[source].last_step = regions_[target].last_step;
                regions_[source].is_shared = regions_[target].is_shared;
                return;
            }
        }
    }

    /// Every input that lies in the region is all of it, and may be overwritten.
    constexpr bool may_overwrite(const Plan& plan, int step, int inputs, int region) const {
        for (int i = 0; i < inputs; ++i) {
            const int slot = plan.operands[plan.steps[step].first_operand + i];
            const bool is_allowed = i < 32 && ((plan.steps[step].request.in_place >> i) & 1) != 0;
            if (root_of(plan.slots[slot]) == region &&
                !(is_allowed && bytes_of(plan.layouts[slot]) == regions_[region].bytes)) {
                return false;
            }
        }
        return true;
    }

    /// Lets outputs overlap inputs in those steps where that lowers the peak, since it costs them a copy.
    ONNXLITE_COLD constexpr int64_t pack_tightly(const Plan& plan, const Graph& graph, int64_t limit) {
        const int steps = static_cast<int>(plan.steps.size());
        Vector<int64_t> live(plan.steps.size() + 2);
        for (const Region& region : regions_) {
            const int64_t bytes = region.merged_into == none && region.output == none ? spaced_size(region.bytes) : 0;
            live[region.first_step] += bytes;
            live[region.last_step + 1] -= bytes;
        }
        Vector<Overlap> overlaps(plan.steps.size());
        int64_t peak = 0;
        for (int step = 0; step < steps; ++step) {
            live[step + 1] += live[step];
            overlaps[step] = overlap_in(plan, step, graph.nodes[plan.steps[step].node].input_count());
            peak = std::max(peak, live[step] - overlaps[step].saved_bytes);
        }
        for (int step = 0; step < steps; ++step) {
            if (live[step] > peak) {
                regions_[overlaps[step].source].last_step = step - 1;
                regions_[overlaps[step].target].spare_bytes = overlaps[step].spare_bytes;
            }
        }
        const int64_t from_one_end = packer_.pack(regions_, steps, limit);
        if (from_one_end <= peak || from_one_end > limit) {
            return from_one_end;
        }
        const int64_t from_both_ends = packer_.pack(regions_, steps, limit, peak);
        return from_both_ends < from_one_end ? from_both_ends : packer_.pack(regions_, steps, limit);
    }

    struct Overlap {
        int source = none;
        int target = none;
        int64_t spare_bytes = 0;
        int64_t saved_bytes = 0;
    };

    constexpr Overlap overlap_in(const Plan& plan, int step, int inputs) const {
        const int64_t needed = plan.steps[step].request.overlap_bytes;
        const int* operands = plan.operands.data() + plan.steps[step].first_operand;
        const int source = needed > 0 ? root_of(plan.slots[operands[0]]) : none;
        const int target = needed > 0 ? root_of(plan.slots[operands[inputs]]) : none;
        bool is_possible = source != none && target != none && regions_[source].last_step == step &&
                           regions_[source].output == none && regions_[target].output == none;
        for (int i = 1; is_possible && i < inputs; ++i) {
            is_possible = root_of(plan.slots[operands[i]]) != source;
        }
        if (!is_possible) {
            return {};
        }
        const int64_t spare = std::max<int64_t>(spaced_size(needed) - spaced_size(regions_[target].bytes), 0);
        return {source, target, spare, std::max<int64_t>(spaced_size(regions_[source].bytes) - spare, 0)};
    }

    constexpr void bind_output(const Plan& plan, size_t index) {
        const Layout& layout = plan.layouts[plan.outputs[index]];
        const int root = root_of(plan.slots[plan.outputs[index]]);
        if (root != none && regions_[root].output == none && regions_[root].bytes == bytes_of(layout) &&
            !has_indirect_elements(layout.type) && !regions_[root].is_on_device()) {
            regions_[root].output = static_cast<int>(index);
        }
    }

    /// Lets steps work in place, and write outputs where the caller wants them. True if one can overlap its input.
    ONNXLITE_COLD constexpr bool merge_regions(const Plan& plan, const Graph& graph, bool binds_outputs) {
        bool may_overlap = false;
        for (int step = 0; step < static_cast<int>(plan.steps.size()); ++step) {
            may_overlap = may_overlap || plan.steps[step].request.overlap_bytes > 0;
            if (plan.steps[step].request.in_place != 0) {
                run_in_place(plan, step, graph.nodes[plan.steps[step].node].input_count());
            }
        }
        for (size_t i = 0; binds_outputs && i < plan.outputs.size(); ++i) {
            bind_output(plan, i);
        }
        return may_overlap;
    }

    /// False if the plan is to have no forks. The regions are then as they were.
    ONNXLITE_COLD constexpr bool pack_with_forks(Plan& plan, const Graph& graph, bool binds_outputs, int64_t limit,
                                                 int threads) {
        fork_finder_.find(plan, graph, regions_, threads);
        if (plan.forks.empty()) {
            return false;
        }
        unforked_ = regions_;
        ForkPacker<>::mark_shared(plan, graph, regions_);
        merge_regions(plan, graph, binds_outputs);
        plan.arena_bytes = fork_packer_.pack(packer_, plan, regions_, limit);
        if (plan.arena_bytes > std::min(limit, plan.room_for_forks)) {
            regions_ = unforked_;
            plan.drop_forks();
        }
        return !plan.forks.empty();
    }

    ONNXLITE_COLD constexpr void place(Plan& plan, int index) const {
        Slot& slot = plan.slots[index];
        if (plan.is_released(index)) {
            const int head = static_cast<int>(plan.releases.size());
            plan.releases.push_back({index, std::exchange(plan.first_release[slot.base], head)});
        } else if (slot.home == Home::Arena) {
            const Region& region = regions_[root_of(slot)];
            slot = region.output != none
                       ? Slot{Home::Bound, plan.bound_inputs + region.output, slot.offset}
                       : Slot{region.is_on_device() ? Home::Device : Home::Arena, none, region.offset + slot.offset};
        }
    }

    Vector<Region> regions_;
    Vector<Region> unforked_;
    ArenaPacker packer_;
    ForkFinder<> fork_finder_;
    ForkPacker<> fork_packer_;
};

}  // namespace onnxlite::detail
