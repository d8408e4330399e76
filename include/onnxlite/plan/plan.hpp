// Plan: the steps of one block for one set of input shapes, and where every operand lives.
#pragma once

#include "onnxlite/ops/api/plan_context.hpp"
#include "onnxlite/ops/api/run_context.hpp"

namespace onnxlite::detail {

enum class Home : uint8_t {
    Absent,
    Constant,  ///< `base` is the value's id.
    Literal,   ///< In `Plan::literals`: a small tensor that planning has computed.
    Arena,
    Device,   ///< In the arena on the device.
    Bound,    ///< In the caller's memory. `base` counts the inputs, then the captures, then the outputs.
    Dynamic,  ///< Allocated when its step runs.
};

struct Slot {
    Home home = Home::Absent;
    int base = none;
    int64_t offset = 0;
    bool is_fixed = false;  ///< Dynamic, but later steps were planned for its shape.
};

struct Step {
    NodeId node = none;
    int position = 0;       ///< Of the node in its block, and so of its parameters in `Plan::params`.
    int first_operand = 0;  ///< In `Plan::operands`: the inputs, the outputs, then the node's captures.
    int scratch = 0;        ///< A slot.
    StepRequest request = {};
    int fork = none;  ///< In `Plan::forks`. The next three are only for a step in one.
    int branch = 0;
    int next_in_branch = 0;  ///< The end of the fork, after the last.
    bool gains_by_sharing = false;
};

inline constexpr int most_branches = 32;

/// A range of steps that fall into branches, none of which reads or overwrites what another has made or needs.
struct Fork {
    int first = 0;
    int end = 0;
    int first_branch = 0;  ///< In `Plan::branch_starts`.
    int branches = 0;
};

/// A dynamic slot that nothing reads after a step.
struct Release {
    int slot;
    int next;
};

struct Plan {
    Vector<Slot> slots;      ///< The absent operand, the inputs and the captures come first.
    Vector<Layout> layouts;  ///< For each slot. The count is -1 where the shape is not known before the run.
    Vector<int> operands;
    Vector<Step> steps;
    StableVector<OwnedParams> params;  ///< By node, not by step, so that planning again finds a box of the right type.
    Vector<int> outputs;               ///< Slots.
    Vector<unsigned char> literals;
    Vector<int> first_release;  ///< For each step, the head of a list in `releases`.
    Vector<Release> releases;
    Vector<Fork> forks;
    Vector<int> branch_starts;
    double work_at_search = 0;                                     ///< When the forks were chosen.
    int64_t room_for_forks = std::numeric_limits<int64_t>::max();  ///< A plan has none if they need a larger arena.
    int64_t arena_bytes = 0;
    int64_t device_bytes = 0;
    int bound_inputs = 0;  ///< The inputs and the captures.

    /// The steps write this output straight into the caller's memory. Any other has to be copied out.
    constexpr bool writes_output(size_t index) const {
        const Slot& slot = slots[outputs[index]];
        return slot.home == Home::Bound && slot.base == bound_inputs + static_cast<int>(index);
    }

    /// A dynamic slot that is no output of the block.
    constexpr bool is_released(int slot) const {
        return slots[slot].home == Home::Dynamic && slots[slot].base < static_cast<int>(steps.size());
    }

    constexpr void drop_forks() {
        forks.clear();
        branch_starts.clear();
        for (Step& step : steps) {
            step.fork = none;
        }
    }

    constexpr void clear() {
        slots.clear();
        layouts.clear();
        operands.clear();
        steps.clear();
        outputs.clear();
        literals.clear();
        first_release.clear();
        releases.clear();
        drop_forks();
        work_at_search = 0;
    }
};

constexpr int64_t bytes_of(const Layout& layout) {
    return layout.count * static_cast<int64_t>(element_size(layout.type));
}

constexpr Layout layout_of(const TensorInfo& info) {
    if (!info.is_concrete()) {
        return {{}, -1, info.type};
    }
    const Shape shape = info.shape();
    return {shape, shape.count(), info.type};
}

}  // namespace onnxlite::detail
