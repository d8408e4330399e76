// Under AddressSanitizer, a step may touch nothing in the arena but its own operands and scratch memory.
#pragma once

#include "onnxlite/core/poison.hpp"
#include "onnxlite/exec/live_plan.hpp"

namespace onnxlite::detail {

/// Lives for one run of a block, so that an arena of the caller's is never left poisoned.
class ArenaPoison {
public:
    ArenaPoison(const LivePlan& live, const Graph& graph) : live_(live), graph_(graph) {
        poison(live_.arena, static_cast<size_t>(live_.plan.arena_bytes));
    }

    ~ArenaPoison() { unpoison(live_.arena, static_cast<size_t>(live_.plan.arena_bytes)); }

    ArenaPoison(const ArenaPoison&) = delete;
    ArenaPoison& operator=(const ArenaPoison&) = delete;

    void enter_step(int index) const {
        if constexpr (poisons_memory) {
            if (index > 0) {
                mark_operands(live_.plan.steps[index - 1], poison);
            }
            // The first step of a fork runs all of them.
            const int fork = live_.plan.steps[index].fork;
            const bool opens_fork = fork != none && live_.plan.forks[fork].first == index;
            for (int step = index; step < (opens_fork ? live_.plan.forks[fork].end : index + 1); ++step) {
                mark_operands(live_.plan.steps[step], unpoison);
            }
        }
    }

private:
    using Mark = void (*)(const void* bytes, size_t size);

    void mark_operands(const Step& step, Mark mark) const {
        const Node& node = graph_.nodes[step.node];
        const int operands = node.input_count() + node.output_count() + static_cast<int>(node.captures.size());
        for (int i = 0; i < operands; ++i) {
            const int slot = live_.plan.operands[step.first_operand + i];
            mark_slot(slot, bytes_of(live_.plan.layouts[slot]), mark);
        }
        mark_slot(step.scratch, step.request.scratch_bytes, mark);
    }

    void mark_slot(int slot, int64_t bytes, Mark mark) const {
        if (live_.plan.slots[slot].home == Home::Arena) {
            mark(live_.data[slot], static_cast<size_t>(bytes));
        }
    }

    const LivePlan& live_;
    const Graph& graph_;
};

}  // namespace onnxlite::detail
