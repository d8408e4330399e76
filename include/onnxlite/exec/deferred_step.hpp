// Plans and runs a step whose shapes only became known during the run.
#pragma once

#include "onnxlite/exec/live_plan.hpp"

namespace onnxlite::detail {

/// Gives a dynamic slot a shape and memory, and keeps the bytes that it has.
ONNXLITE_COLD inline bool resize_slot(Workspace& workspace, LivePlan& live, int slot, const Shape& shape) {
    Layout& layout = live.plan.layouts[slot];
    const bool is_fixed = live.plan.slots[slot].home != Home::Dynamic || live.plan.slots[slot].is_fixed;
    if (!shape.is_valid()) {
        return fail(workspace.error, ErrorCode::LimitExceeded, "its output of shape ", shape, " is too large");
    }
    if (is_fixed && !(layout.shape == shape)) {
        return fail(workspace.error, ErrorCode::RunFailed, "an output has the shape ", shape, " where ", layout.shape,
                    " was expected");
    }
    if (live.plan.slots[slot].home != Home::Dynamic) {
        return true;
    }
    Buffer& buffer = live.buffers[slot];
    const int64_t old_bytes = buffer ? bytes_of(layout) : 0;
    const Layout resized{shape, shape.count(), layout.type};
    if (!buffer || static_cast<uint64_t>(bytes_of(resized)) > buffer.capacity()) {
        // The pool's sizes leave room, which an output that grows step by step needs.
        const bool is_passing = !buffer && live.plan.is_released(slot);
        Buffer larger = workspace.allocate(bytes_of(resized), is_passing ? Use::WithinRun : Use::Recycled);
        if (!larger) {
            return false;
        }
        copy_bytes(larger.data(), buffer.data(), old_bytes);
        buffer = std::move(larger);
    }
    buffer.expose(static_cast<size_t>(bytes_of(resized)));
    layout = resized;
    live.data[slot] = buffer.data();
    return true;
}

class DeferredStep {
public:
    DeferredStep(Workspace& workspace, LivePlan& live, int index)
        : workspace_(workspace),
          planner_(workspace.planner),
          live_(live),
          step_(live.plan.steps[index]),
          node_(workspace.program.graph().nodes[step_.node]),
          operands_(live.plan.operands.data() + step_.first_operand),
          index_(index) {}

    /// The error names the node.
    bool run() {
        for (int i = 0; i < node_.output_count(); ++i) {
            live_.buffers[output_slot(i)] = {};
        }
        bool is_empty = false;
        if (!prepare(is_empty)) {
            return false;
        }
        if (!allocate_outputs()) {
            return blame(workspace_.error, node_);
        }
        if (!is_empty && node_.op->is_on_device) {
            return workspace_.run_on_device(
                {workspace_.program.graph(), node_.block, live_.plan, index_, live_.steps[index_].context});
        }
        return is_empty || execute() || blame(workspace_.error, node_);
    }

private:
    int output_slot(int index) const { return operands_[node_.input_count() + index]; }

    bool is_on_device(ValueId id) const { return workspace_.program.graph().values[id].is_on_device; }

    bool prepare(bool& is_empty) {
        const PlanningTimer timer(workspace_);
        if (!infer()) {
            return false;
        }
        is_empty = node_.subgraphs.empty() && planner_.outputs_are_empty(node_);
        const bool ok = is_empty || plan();
        step_.request.is_deferred = true;  // Planning has cleared it, but what it found holds for this run only.
        return ok;
    }

    void describe(ValueId id, int slot, bool with_long_lists) {
        const Layout& layout = live_.plan.layouts[slot];
        TensorInfo& info = planner_.set_actual(id, layout.shape);
        const int64_t most = is_on_device(id) ? -1 : max_carried(layout.type);
        if (layout.count <= most || (with_long_lists && most > 0 && layout.shape.rank() == 1)) {
            load_values(info, static_cast<const unsigned char*>(live_.data[slot]), static_cast<size_t>(layout.count));
        }
    }

    void describe_inputs(bool with_long_lists) {
        planner_.infos().forget();
        for (int i = 0; i < node_.input_count(); ++i) {
            const ValueId id = node_.inputs[i];
            if (id != none && (with_long_lists || !workspace_.program.graph().is_ready(id))) {
                describe(id, operands_[i], with_long_lists);
            }
        }
    }

    void describe_fixed_outputs() {
        for (int i = 0; i < node_.output_count(); ++i) {
            if (live_.plan.slots[output_slot(i)].is_fixed) {
                planner_.set_actual(node_.outputs[i], live_.plan.layouts[output_slot(i)].shape);
            }
        }
    }

    /// For a loop that may not take a single turn: its outputs get their shapes from inference alone.
    bool infer_subgraphs() {
        const int* captured = operands_ + node_.input_count() + node_.output_count();
        for (size_t i = 0; i < node_.captures.size(); ++i) {
            describe(node_.captures[i], captured[i], false);
        }
        if (!planner_.infer(node_)) {
            return false;
        }
        for (const ValueId id : node_.outputs) {
            const TensorInfo& info = planner_.infos().read(id);
            Shape shape = info.ranked ? Shape() : Shape{0};
            for (const Dim dim : info.dims) {
                shape.push_back(dim.is_known() ? dim.value() : 0);
            }
            planner_.set_actual(id, shape);
        }
        return true;
    }

    /// A node with subgraphs learns its shapes by running them, which is quicker than inferring them first.
    bool infer() {
        describe_inputs(false);
        if (!node_.subgraphs.empty()) {
            describe_fixed_outputs();
            return true;
        }
        if (!planner_.infer(node_)) {
            return false;
        }
        if (node_.op->schema->dynamic || planner_.are_concrete(node_.outputs)) {
            return true;
        }
        describe_inputs(true);
        return planner_.infer(node_) &&
               (planner_.are_concrete(node_.outputs) ||
                fail(workspace_.error, ErrorCode::RunFailed, &node_, ": its output is too large, or has no shape"));
    }

    bool plan() {
        OwnedParams& params = live_.plan.params[step_.position];
        if (!planner_.plan(node_, step_.request, params)) {
            return false;
        }
        if (step_.request.is_deferred) {
            describe_inputs(true);
            const bool is_inferred = node_.subgraphs.empty() ? planner_.infer(node_) : infer_subgraphs();
            if (!is_inferred || !planner_.plan(node_, step_.request, params)) {
                return false;
            }
        }
        return !step_.request.is_deferred ||
               fail(workspace_.error, ErrorCode::RunFailed, &node_, ": an input has too many elements");
    }

    bool allocate_outputs() {
        for (int i = 0; i < node_.output_count(); ++i) {
            const TensorInfo& info = planner_.infos().read(node_.outputs[i]);
            const bool is_fixed = live_.plan.slots[output_slot(i)].is_fixed;
            if (node_.outputs[i] == none || !(info.is_concrete() || is_fixed)) {
                continue;
            }
            const Shape shape = info.is_concrete() ? info.shape() : live_.plan.layouts[output_slot(i)].shape;
            if (is_on_device(node_.outputs[i])) {
                live_.plan.layouts[output_slot(i)] = {shape, shape.count(), info.type};  // The queue finds the memory.
            } else if (!resize_slot(workspace_, live_, output_slot(i), shape)) {
                return false;
            }
        }
        return true;
    }

    bool execute() {
        if (step_.request.scratch_bytes > 0) {
            live_.buffers[step_.scratch] = workspace_.allocate(step_.request.scratch_bytes, Use::WithinRun);
            live_.data[step_.scratch] = live_.buffers[step_.scratch].data();
            if (!live_.buffers[step_.scratch]) {
                return false;
            }
        }
        const RunFunction kernel = workspace_.program.kernels_of(node_)[step_.request.kernel];
        const LiveStep planned{kernel, live_.plan.params[step_.position].get()->params, live_.steps[index_].context,
                               step_.request.flushes_denormals()};
        // A step that was cancelled may have left its outputs without a shape.
        return planned.call() && workspace_.watch.lets_run(workspace_.error) && check_outputs();
    }

    bool check_outputs() const {
        for (int i = 0; i < node_.output_count(); ++i) {
            if (node_.outputs[i] != none && !live_.buffers[output_slot(i)]) {
                return fail(workspace_.error, ErrorCode::RunFailed, "the operator gave its output ", i, " no shape");
            }
        }
        return true;
    }

    Workspace& workspace_;
    Planner& planner_;
    LivePlan& live_;
    Step& step_;
    const Node& node_;
    const int* operands_;
    int index_;
};

}  // namespace onnxlite::detail
