// Once a plan has its steps: how long each buffer lives, which are overwritten in place, and where they all lie.
#pragma once

#include "onnxlite/plan/arena.hpp"
#include "onnxlite/plan/plan.hpp"

namespace onnxlite::detail {

/// Until `finish`, the `base` of an arena slot is a region, and that of a dynamic slot the last step to use it.
class Lifetimes {
public:
    constexpr void clear() { regions_.clear(); }
    constexpr Vector<Region>& regions() { return regions_; }

    ONNXLITE_COLD constexpr Slot add_region(int64_t bytes, int step) {
        regions_.push_back({.bytes = bytes, .first_step = step, .last_step = step});
        return {Home::Arena, static_cast<int>(regions_.size()) - 1, 0};
    }

    constexpr void touch(Slot& slot, int step) {
        if (slot.home == Home::Arena) {
            regions_[slot.base].last_step = step;
        } else if (slot.home == Home::Dynamic) {
            slot.base = step;
        }
    }

    ONNXLITE_COLD constexpr void finish(Plan& plan, const Graph& graph, bool binds_outputs, int64_t limit) {
        const int steps = static_cast<int>(plan.steps.size());
        for (const int output : plan.outputs) {
            touch(plan.slots[output], steps);
        }
        for (int step = 0; step < steps; ++step) {
            if (plan.steps[step].request.in_place != 0) {
                run_in_place(plan, step, graph.nodes[plan.steps[step].node].input_count());
            }
        }
        for (size_t i = 0; binds_outputs && i < plan.outputs.size(); ++i) {
            bind_output(plan, i);
        }
        plan.arena_bytes = packer_.pack(regions_, steps, limit);
        plan.first_release.resize(plan.steps.size(), none);
        for (size_t i = 0; i < plan.slots.size(); ++i) {
            place(plan, static_cast<int>(i));
        }
    }

    constexpr void leave_room() {
        leave_room_in(regions_);
        packer_.leave_room();
    }

private:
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
            if (source != none && regions_[source].last_step == step &&
                regions_[source].bytes == regions_[target].bytes && may_overwrite(plan, step, inputs, source)) {
                regions_[target].merged_into = source;
                regions_[source].last_step = regions_[target].last_step;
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

    constexpr void bind_output(const Plan& plan, size_t index) {
        const Layout& layout = plan.layouts[plan.outputs[index]];
        const int root = root_of(plan.slots[plan.outputs[index]]);
        if (root != none && regions_[root].output == none && regions_[root].bytes == bytes_of(layout) &&
            !has_indirect_elements(layout.type)) {
            regions_[root].output = static_cast<int>(index);
        }
    }

    ONNXLITE_COLD constexpr void place(Plan& plan, int index) const {
        Slot& slot = plan.slots[index];
        if (plan.is_released(index)) {
            const int head = static_cast<int>(plan.releases.size());
            plan.releases.push_back({index, std::exchange(plan.first_release[slot.base], head)});
        } else if (slot.home == Home::Arena) {
            const Region& region = regions_[root_of(slot)];
            slot = region.output != none ? Slot{Home::Bound, plan.bound_inputs + region.output, slot.offset}
                                         : Slot{Home::Arena, none, region.offset + slot.offset};
        }
    }

    Vector<Region> regions_;
    ArenaPacker packer_;
};

}  // namespace onnxlite::detail
