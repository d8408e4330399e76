// A plan with its slots resolved to addresses, and the cache of such plans that a block keeps.
#pragma once

#include "onnxlite/exec/workspace.hpp"
#include "onnxlite/platform/float_control.hpp"

namespace onnxlite::detail {

struct LiveStep {
    RunFunction run = nullptr;  ///< Null for a step that is planned when it is reached.
    const void* params = nullptr;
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

    ONNXLITE_COLD void link(const Program& program, RunServices& services) {
        data.resize(plan.slots.size());
        buffers.resize(plan.slots.size());
        bound.clear();
        arena = nullptr;
        for (size_t i = 0; i < plan.slots.size(); ++i) {
            data[i] = const_cast<std::byte*>(fixed_address(plan.slots[i], program));
            if (plan.slots[i].home == Home::Bound) {
                bound.push_back(static_cast<int>(i));
            }
        }
        steps.clear();
        for (const Step& step : plan.steps) {
            const Node& node = program.graph().nodes[step.node];
            const int index = static_cast<int>(steps.size());
            const RunContext context({data.data(), plan.layouts.data(), plan.operands.data() + step.first_operand,
                                      node.input_count(), node.output_count(), step.scratch, index, &services});
            if (step.request.is_deferred) {
                steps.push_back({nullptr, nullptr, context});
            } else {
                steps.push_back({program.kernels_of(node)[step.request.kernel],
                                 plan.params[step.position].get()->params, context, step.request.flushes_denormals()});
            }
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
    const std::byte* fixed_address(const Slot& slot, const Program& program) const {
        if (slot.home == Home::Constant) {
            return static_cast<const std::byte*>(program.constant_data(slot.base)) + slot.offset;
        }
        const auto* literals = reinterpret_cast<const std::byte*>(plan.literals.data());
        return slot.home == Home::Literal ? literals + slot.offset : nullptr;
    }
};

/// The plans of the most recent input shapes. A new one takes over the memory of the oldest.
class PlanCache {
public:
    /// With reserved memory there are two plans, which are soon warm: one stays with the first key, and one takes
    /// every other.
    explicit PlanCache(bool is_reserved) : capacity_(is_reserved ? 2 : 8), kept_(is_reserved ? 1 : 0) {}

    /// If the key is new, the plan that comes back has `last_use` 0 and is to be made.
    LivePlan& find(const Vector<int64_t>& key) {
        LivePlan* oldest = nullptr;
        for (int i = 0; i < plans_.size(); ++i) {
            LivePlan& plan = plans_[i];
            if (plan.last_use != 0 && std::equal(key.begin(), key.end(), plan.key.begin(), plan.key.end())) {
                return plan;
            }
            const bool is_kept = i < kept_ && plan.last_use != 0;
            oldest = !is_kept && (oldest == nullptr || plan.last_use < oldest->last_use) ? &plan : oldest;
        }
        if (oldest == nullptr || (oldest->last_use != 0 && plans_.size() < capacity_)) {
            oldest = &plans_[plans_.add()];
        }
        oldest->key = key;
        oldest->last_use = 0;
        return *oldest;
    }

    void mark_used(LivePlan& plan) { plan.last_use = ++clock_; }

private:
    int capacity_;
    int kept_;
    StableVector<LivePlan> plans_;
    uint64_t clock_ = 0;
};

}  // namespace onnxlite::detail
