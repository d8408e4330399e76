// Turns one step of a plan into commands: finds where its operands lie on the device, and queues its dispatches.
#pragma once

#include "onnxlite/backends/vulkan/operator.hpp"
#include "onnxlite/backends/vulkan/weights.hpp"
#include "onnxlite/backends/vulkan/working_memory.hpp"
#include "onnxlite/plan/device.hpp"

namespace onnxlite::detail::gpu {

/// What the steps of one session share.
struct QueueParts {
    Pipelines& pipelines;
    WeightStore& weights;
    Error& error;
    Batch batch;
    WorkingMemory memory{batch};
    std::vector<BoundSpan> bindings = {};  // Kept for its memory.
};

/// After a failure of any function, `error()` has the cause, and the queue adds the node.
class StepRunner {
public:
    StepRunner(const DeviceStep& step, QueueParts& parts) : step_(step), node_(step.node()), parts_(parts) {}

    const Node& node() const { return node_; }
    const RunContext& context() const { return step_.context; }
    Batch& batch() const { return parts_.batch; }
    WeightStore& weights() const { return parts_.weights; }
    Error& error() const { return parts_.error; }
    bool is_in_prologue() const { return step_.block == Graph::prologue; }

    const StepWork& work() const {
        return *static_cast<const StepWork*>(step_.plan.params[step_.step().position].get()->params);
    }

    const Facts& facts() const { return *definition_on_device(node_).facts; }

    template <class Notes>
    Notes& notes() const {
        return *static_cast<Notes*>(work().notes.get());
    }

    bool run() {
        batch().set_step(step_.block == Graph::main ? step_.index : -1);
        const auto own_run = definition_on_device(node_).version->run;
        if (!(is_in_prologue() || find_memory()) || !(own_run != nullptr ? own_run(*this) : queue_all())) {
            return false;
        }
        const Plan& plan = step_.plan;
        for (int at = plan.first_release[step_.index]; at != none; at = plan.releases[at].next) {
            parts_.memory.take_back(step_.block, plan.releases[at].slot);
        }
        return true;
    }

    /// For an operand or scratch memory. It has no bytes if the operand is left out or empty.
    Span span_of(const Binding& binding) const {
        const int slot = slot_of(binding);
        const int64_t all =
            binding.source == Binding::Source::Scratch ? step_.step().request.scratch_bytes : bytes_in(slot);
        if (all == 0) {
            return {};
        }
        const Span start = start_of(slot);
        return {start.buffer, start.offset + binding.offset, binding.bytes >= 0 ? binding.bytes : all - binding.offset};
    }

    /// `more` are bound after the dispatch's own bindings.
    bool queue(const Dispatch& dispatch, std::span<const BoundSpan> more = {}) const {
        if (dispatch.kernel.shader == nullptr) {
            batch().copy(span_of(dispatch.bindings[0]), span_of(dispatch.bindings[1]));
            return true;
        }
        std::vector<BoundSpan>& spans = parts_.bindings;
        spans.clear();
        for (const Binding& binding : dispatch.bindings) {
            const bool is_fault = binding.source == Binding::Source::Fault;
            spans.push_back(
                {is_fault ? batch().stage_fault(node_, binding.message) : span_of(binding), binding.is_written});
            if (is_fault && spans.back().span.buffer == nullptr) {
                return false;
            }
        }
        spans.insert(spans.end(), more.begin(), more.end());
        if (dispatch.pipeline == nullptr) {
            dispatch.pipeline = parts_.pipelines.find(dispatch.kernel, static_cast<uint32_t>(spans.size()), error());
        }
        return dispatch.pipeline != nullptr &&
               batch().dispatch(*dispatch.pipeline, dispatch.groups, dispatch.parameters, spans);
    }

    bool queue_all() const {
        return std::all_of(work().dispatches.begin(), work().dispatches.end(),
                           [&](const Dispatch& dispatch) { return queue(dispatch); });
    }

private:
    int slot_of(const Binding& binding) const {
        if (binding.source == Binding::Source::Scratch) {
            return step_.step().scratch;
        }
        const bool is_input = binding.source == Binding::Source::Input;
        if (binding.index >= (is_input ? node_.input_count() : node_.output_count())) {
            return 0;
        }
        return step_.plan.operands[step_.step().first_operand + (is_input ? 0 : node_.input_count()) + binding.index];
    }

    int64_t bytes_in(int slot) const {
        const Layout& layout = step_.plan.layouts[slot];
        return slot == 0 ? 0 : layout.count * device_size_of(layout.type);
    }

    Span start_of(int index) const {
        const Slot& slot = step_.plan.slots[index];
        if (slot.home == Home::Constant) {
            const Span& weight = parts_.weights.find(slot.base);
            return {weight.buffer, weight.offset + slot.offset};
        }
        return {slot.home == Home::Device ? arena_ : parts_.memory.lent(step_.block, index), slot.offset};
    }

    bool find_memory() {
        arena_ = parts_.memory.arena(step_.block, step_.plan.device_bytes);
        bool has_memory = arena_ != nullptr && lend(step_.step().scratch, step_.step().request.scratch_bytes);
        for (int i = 0; has_memory && i < node_.output_count(); ++i) {
            if (node_.outputs[i] != none && step_.graph.values[node_.outputs[i]].is_on_device) {
                has_memory = lend(slot_of(output(i)), bytes_in(slot_of(output(i))));
            }
        }
        return has_memory;
    }

    bool lend(int slot, int64_t bytes) const {
        return step_.plan.slots[slot].home != Home::Dynamic || bytes == 0 ||
               parts_.memory.lend(step_.block, slot, bytes) != nullptr;
    }

    const DeviceStep& step_;
    const Node& node_;
    QueueParts& parts_;
    const GpuBuffer* arena_ = nullptr;
};

}  // namespace onnxlite::detail::gpu
