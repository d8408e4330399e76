// A plan with its slots resolved to addresses.
#pragma once

#include "onnxlite/exec/workspace.hpp"
#include "onnxlite/plan/reviser.hpp"
#include "onnxlite/platform/float_control.hpp"

namespace onnxlite::detail {

struct LiveStep {
    RunFunction run = nullptr;     ///< Null for a step on a device, and for one that is planned when it is reached.
    const void* params = nullptr;  ///< Null only for the second.
    RunContext context{StepFrame()};
    bool flushes_denormals = false;

    bool call() const {
        if (!flushes_denormals) {
            return run(params, context);
        }
        const DenormalMode mode(Denormals::Flushed);
        return run(params, context);
    }
};

struct LivePlan {
    Plan plan;
    Vector<void*> data;      ///< For each slot.
    Vector<Buffer> buffers;  ///< For each slot; only dynamic ones have one.
    Vector<int> bound;       ///< The slots in the caller's memory.
    Vector<LiveStep> steps;
    Vector<int64_t> key;
    const std::byte* arena = nullptr;
    uint64_t last_use = 0;  ///< 0 while it holds no plan.
    uint64_t uses = 0;
    int place = 0;  ///< In its cache.
    bool is_kept = false;

    ONNXLITE_COLD void link(const Program& program, RunServices& services) {
        data.resize(plan.slots.size());
        buffers.resize(plan.slots.size());
        for (size_t i = 0; i < plan.slots.size(); ++i) {
            data[i] = const_cast<std::byte*>(fixed_address(plan.slots[i], program));
        }
        forget_places();
        steps.clear();
        for (const Step& step : plan.steps) {
            const Node& node = program.graph().nodes[step.node];
            const int index = static_cast<int>(steps.size());
            const RunContext context({data.data(), plan.layouts.data(), plan.operands.data() + step.first_operand,
                                      node.input_count(), node.output_count(), step.scratch, index, &services});
            steps.push_back({nullptr, nullptr, context});
            if (!step.request.is_deferred) {
                link_step(index, program);
            }
        }
    }

    void relink(const Revision& revision, const Program& program) {
        for (const int slot : revision.slots) {
            data[slot] = const_cast<std::byte*>(fixed_address(plan.slots[slot], program));
        }
        for (const int index : revision.steps) {
            link_step(index, program);
        }
        if (revision.is_repacked) {
            forget_places();
        }
    }

    /// Gives back what a run that failed has left.
    ONNXLITE_COLD void drop_buffers() {
        for (Buffer& buffer : buffers) {
            buffer = {};
        }
    }

    void drop_outputs() {
        for (const int slot : plan.outputs) {
            buffers[slot] = {};
        }
    }

    void set_arena(std::byte* memory) {
        for (size_t i = 0; memory != arena && i < plan.slots.size(); ++i) {
            if (plan.slots[i].home == Home::Arena) {
                data[i] = memory + plan.slots[i].offset;
            }
        }
        arena = memory;
    }

    TensorView view_of(int slot) const { return {plan.layouts[slot].type, data[slot], plan.layouts[slot].shape}; }

private:
    /// The next run gives the slots in the arena and in the caller's memory their addresses.
    void forget_places() {
        arena = nullptr;
        bound.clear();
        for (size_t i = 0; i < plan.slots.size(); ++i) {
            if (plan.slots[i].home == Home::Bound) {
                bound.push_back(static_cast<int>(i));
            }
        }
    }

    void link_step(int index, const Program& program) {
        const Step& step = plan.steps[index];
        steps[index].run = program.kernels_of(program.graph().nodes[step.node])[step.request.kernel];
        steps[index].params = plan.params[step.position].get()->params;
        steps[index].flushes_denormals = step.request.flushes_denormals();
    }

    const std::byte* fixed_address(const Slot& slot, const Program& program) const {
        if (slot.home == Home::Constant) {
            const auto* elements = static_cast<const std::byte*>(program.constant_data(slot.base));
            return elements != nullptr ? elements + slot.offset : nullptr;  // Null if they are on a device.
        }
        const auto* literals = reinterpret_cast<const std::byte*>(plan.literals.data());
        return slot.home == Home::Literal ? literals + slot.offset : nullptr;
    }
};

}  // namespace onnxlite::detail
