// The one block of memory that holds the prologue's results. It can have huge pages, which halves the time to fill it.
#pragma once

#include "onnxlite/exec/block_runner.hpp"

namespace onnxlite::detail {

/// A result gets its place just before its step, so it can begin in the room that the one before has left unused.
/// Without memory for the whole block, the runner allocates each result by itself.
ONNXLITE_LAZY
class WeightBlock {
public:
    /// The runner has selected its plan.
    ONNXLITE_COLD WeightBlock(Workspace& workspace, BlockRunner& runner)
        : workspace_(workspace), runner_(runner), plan_(runner.plan()), block_(most_bytes()) {
        block_.buffer.expose(0);
        for (ResultPlace& place : runner.results()) {
            place.target = {block_.buffer.data(), block_.buffer.capacity()};
        }
    }

    ONNXLITE_COLD void before_step(int index) {
        const Step& step = plan_.steps[index];
        const Node& node = workspace_.program.graph().nodes[step.node];
        const size_t operands = node.inputs.size() + node.outputs.size() + node.captures.size();
        workspace_.kept_bytes = -1;
        latest_ = -1;
        for (const int slot : std::span(plan_.operands.data() + step.first_operand, operands)) {
            place(slot);
        }
        block_.fetch(static_cast<size_t>(used_));
    }

    ONNXLITE_COLD void after_step() {
        if (latest_ >= 0 && workspace_.kept_bytes >= 0) {
            std::byte* end = block_.buffer.data() + latest_ + workspace_.kept_bytes;
            poison(end, static_cast<size_t>(used_ - latest_ - workspace_.kept_bytes));
            used_ = latest_ + spaced_size(workspace_.kept_bytes);
        }
    }

    /// Call after the last step.
    ONNXLITE_COLD void finish() {
        for (const int slot : plan_.outputs) {
            place(slot);
        }
    }

private:
    int64_t bytes_of_result(size_t index) const { return bytes_of(plan_.layouts[plan_.outputs[index]]); }

    /// 0 if that is over the limit.
    uint64_t most_bytes() const {
        int64_t total = 0;
        for (size_t i = 0; i < plan_.outputs.size() && total <= workspace_.planner.limit(); ++i) {
            total += plan_.writes_output(i) ? spaced_size(bytes_of_result(i)) : 0;
        }
        return static_cast<uint64_t>(total <= workspace_.planner.limit() ? total : 0);
    }

    void place(int slot) {
        if (plan_.slots[slot].home != Home::Bound) {
            return;
        }
        const auto index = static_cast<size_t>(plan_.slots[slot].base - plan_.bound_inputs);
        if (ResultPlace& result = runner_.results()[index]; !result.owner) {
            latest_ = std::exchange(used_, used_ + spaced_size(bytes_of_result(index)));
            result.owner = block_.buffer;
            result.data = block_.buffer.data() + latest_;
            unpoison(result.data, static_cast<size_t>(bytes_of_result(index)));
        }
        runner_.bind_slot(slot);
    }

    Workspace& workspace_;
    BlockRunner& runner_;
    const Plan& plan_;
    FillingBuffer block_;
    int64_t used_ = 0;
    int64_t latest_ = -1;  // Where the result begins that this step has placed.
};

}  // namespace onnxlite::detail
