// Runs one block: finds or makes the plan for its inputs' shapes, and walks the steps.
#pragma once

#include "onnxlite/exec/deferred_step.hpp"

namespace onnxlite::detail {

class BlockRunner final : public SubgraphRunner, public RunServices {
public:
    BlockRunner(Workspace& workspace, BlockId id)
        : workspace_(workspace),
          graph_(workspace.program.graph()),
          id_(id),
          block_(graph_.blocks[id]),
          inputs_(block_.inputs.size() + block_.captures.size()),
          results_(block_.outputs.size()),
          result_offsets_(block_.outputs.size()) {
        isa = workspace.isa;
        workers = workspace.workers;
        error = &workspace.error;
        seed = &workspace.seed;
    }

    void set_input(int index, const TensorView& value) override { inputs_[index] = value; }
    TensorView output(int index) const override { return live_->view_of(live_->plan.outputs[index]); }

    bool run() override {
        return run([](int) {});
    }

    /// Calls `after_step(index)` after each step.
    bool run(const auto& after_step) {
        if (!prepare()) {
            return false;
        }
        const int steps = static_cast<int>(live_->steps.size());
        for (int index = 0; index < steps; ++index) {
            if (!run_step(index)) {
                return false;
            }
            after_step(index);
        }
        return true;
    }

    /// Finds or makes the plan, and gives it memory.
    bool prepare() {
        if (!select_plan() || !reserve_arena() || !allocate_results()) {
            return false;
        }
        for (const int index : live_->bound) {
            const Slot& slot = live_->plan.slots[index];
            const int result = slot.base - live_->plan.bound_inputs;
            const void* base =
                result < 0 ? inputs_[slot.base].data() : results_[result].data() + result_offsets_[result];
            live_->data[index] = const_cast<std::byte*>(static_cast<const std::byte*>(base)) + slot.offset;
        }
        return true;
    }

    const Plan& plan() const { return live_->plan; }

    /// After a run of the main block or the prologue: an output that owns its data.
    bool take_output(int index, Tensor& tensor) {
        const TensorView view = output(index);
        const int slot = live_->plan.outputs[index];
        if (results_[index]) {
            tensor = Tensor(view, std::move(results_[index]));
        } else if (live_->buffers[slot] && !has_indirect_elements(view.type())) {
            tensor = Tensor(view, std::move(live_->buffers[slot]));
        } else {
            Buffer copy = workspace_.allocate(static_cast<int64_t>(deep_size(view)), id_ == Graph::main);
            if (!copy) {
                return false;
            }
            const TensorView copied = deep_copy(view, copy.data());
            tensor = Tensor(copied, std::move(copy));
        }
        return true;
    }

private:
    ValueId input_id(size_t index) const {
        return index < block_.inputs.size() ? block_.inputs[index] : block_.captures[index - block_.inputs.size()];
    }

    /// A captured list of sizes stays the same over the turns of a loop, and may decide shapes inside it.
    bool is_planned_by_value(size_t index) const {
        const TensorView& input = inputs_[index];
        return index >= block_.inputs.size() && input.type() == DataType::Int64 && input.shape().rank() <= 1 &&
               input.size() <= max_rank;
    }

    void make_key() {
        key_.clear();
        for (size_t i = 0; i < inputs_.size(); ++i) {
            // The length of a container is never planned for.
            const int rank = is_container(inputs_[i].type()) ? 0 : inputs_[i].shape().rank();
            key_.push_back(rank);
            for (int axis = 0; axis < rank; ++axis) {
                key_.push_back(inputs_[i].shape()[axis]);
            }
            for (size_t at = 0; is_planned_by_value(i) && at < inputs_[i].size(); ++at) {
                key_.push_back(static_cast<const int64_t*>(inputs_[i].data())[at]);
            }
        }
    }

    bool select_plan() {
        make_key();
        live_ = &cache_.find(key_);
        if (live_->last_use == 0 && !make_plan()) {
            return false;
        }
        cache_.mark_used(*live_);
        for (size_t i = 0; i < inputs_.size(); ++i) {
            if (is_container(inputs_[i].type())) {
                live_->plan.layouts[i + 1] = {inputs_[i].shape(), inputs_[i].shape().count(), inputs_[i].type()};
            }
        }
        return true;
    }

    ONNXLITE_NOINLINE bool make_plan() {
        Planner& planner = workspace_.planner;
        planner.infos().forget();
        for (size_t i = 0; i < inputs_.size(); ++i) {
            const TensorInfo& known = graph_.values[input_id(i)].info;
            const bool is_as_known = known.is_concrete() && known.shape() == inputs_[i].shape();
            if (is_container(inputs_[i].type()) || (is_as_known && !is_planned_by_value(i))) {
                continue;
            }
            TensorInfo& info = planner.set_actual(input_id(i), inputs_[i].shape());
            if (is_planned_by_value(i)) {
                load_values(info, static_cast<const unsigned char*>(inputs_[i].data()), inputs_[i].size());
            }
        }
        for (Buffer& buffer : live_->buffers) {
            buffer = {};
        }
        if (!planner.plan_block(id_, live_->plan)) {
            return false;
        }
        live_->link(workspace_.program, *this);
        return true;
    }

    bool reserve_arena() {
        const int64_t bytes = live_->plan.arena_bytes;
        if (!arena_ || arena_.capacity() < static_cast<uint64_t>(bytes)) {
            // Shapes that have grown once tend to grow again.
            const int64_t roomy = arena_ && bytes + bytes / 4 <= workspace_.planner.limit() ? bytes + bytes / 4 : bytes;
            arena_ = {};
            arena_ = workspace_.allocate(roomy, false);
        }
        if (arena_) {
            live_->set_arena(arena_.data());
        }
        return static_cast<bool>(arena_);
    }

    /// Prepared weights share one block, so that it can have large pages: that halves the time to prepare them.
    bool allocate_results_together() {
        int64_t total = 0;
        for (size_t i = 0; i < results_.size() && total <= workspace_.planner.limit(); ++i) {
            result_offsets_[i] = total;
            if (live_->plan.writes_output(i)) {
                total += round_up<int64_t>(bytes_of(live_->plan.layouts[live_->plan.outputs[i]]), buffer_alignment);
            }
        }
        const Buffer all = workspace_.allocate(total, false);
        for (size_t i = 0; i < results_.size(); ++i) {
            results_[i] = live_->plan.writes_output(i) ? all : Buffer();
            result_offsets_[i] = all ? result_offsets_[i] : 0;
        }
        return static_cast<bool>(all);
    }

    bool allocate_results() {
        if (id_ == Graph::prologue && allocate_results_together()) {
            return true;
        }
        for (size_t i = 0; i < results_.size(); ++i) {
            results_[i] = {};
            if (!live_->plan.writes_output(i)) {
                continue;
            }
            results_[i] =
                workspace_.allocate(bytes_of(live_->plan.layouts[live_->plan.outputs[i]]), id_ == Graph::main);
            if (!results_[i]) {
                return false;
            }
        }
        return true;
    }

    bool run_step(int index) {
        const LiveStep& step = live_->steps[index];
        if (step.run == nullptr) {
            if (!run_deferred(index)) {
                return false;
            }
        } else if (!step.call()) {
            return blame(workspace_.error, graph_.nodes[live_->plan.steps[index].node]);
        }
        for (int at = live_->plan.first_release[index]; at != none; at = live_->plan.releases[at].next) {
            live_->buffers[live_->plan.releases[at].slot] = {};
        }
        return true;
    }

    ONNXLITE_NOINLINE bool run_deferred(int index) { return DeferredStep(workspace_, *live_, index).run(); }

    bool resize_output(const RunContext& context, int index, const Shape& shape) override {
        const StepFrame& frame = frame_of(context);
        return resize_slot(workspace_, *live_, frame.slots[frame.inputs + index], shape);
    }

    std::byte* keep(size_t bytes) override { return workspace_.keep(bytes); }

    SubgraphRunner& subgraph(const RunContext& context, int index) override {
        const StepFrame& frame = frame_of(context);
        const Node& node = graph_.nodes[live_->plan.steps[frame.step].node];
        BlockRunner& inner = runner_of(node.subgraphs[index]);
        const int* captured = frame.slots + frame.inputs + frame.outputs;
        const Vector<int>& places = inner.block_.capture_places;
        for (size_t i = 0; i < places.size(); ++i) {
            inner.inputs_[inner.block_.inputs.size() + i] = live_->view_of(captured[places[i]]);
        }
        return inner;
    }

    BlockRunner& runner_of(BlockId id) {
        Vector<std::unique_ptr<BlockRunner>>& runners = id_ == Graph::main ? subgraphs_ : *all_subgraphs_;
        while (runners.size() <= static_cast<size_t>(id)) {
            runners.push_back(nullptr);
        }
        if (!runners[id]) {
            runners[id] = std::make_unique<BlockRunner>(workspace_, id);
            runners[id]->all_subgraphs_ = &runners;
        }
        return *runners[id];
    }

    Workspace& workspace_;
    const Graph& graph_;
    BlockId id_;
    const Block& block_;
    Vector<TensorView> inputs_;  // And the captures.
    Vector<Buffer> results_;
    Vector<int64_t> result_offsets_;  // Within their buffers.
    Vector<int64_t> key_;
    PlanCache cache_;
    LivePlan* live_ = nullptr;
    Buffer arena_;
    Vector<std::unique_ptr<BlockRunner>> subgraphs_;  // The main block's runner owns them all, by block id.
    Vector<std::unique_ptr<BlockRunner>>* all_subgraphs_ = nullptr;
};

}  // namespace onnxlite::detail
