// Runs one block: finds or makes the plan for its inputs' shapes, and walks the steps.
#pragma once

#include "onnxlite/exec/arena_poison.hpp"
#include "onnxlite/exec/block_memory.hpp"
#include "onnxlite/exec/deferred_step.hpp"
#include "onnxlite/exec/fork_run.hpp"
#include "onnxlite/exec/plan_cache.hpp"

namespace onnxlite::detail {

class BlockRunner final : public SubgraphRunner, public RunServices {
public:
    ONNXLITE_COLD BlockRunner(Workspace& workspace, BlockId id)
        : workspace_(workspace),
          graph_(workspace.program.graph()),
          id_(id),
          block_(graph_.blocks[id]),
          inputs_(block_.inputs.size() + block_.captures.size()),
          results_(block_.outputs.size()),
          cache_(!workspace.program.setup()->options.ranges.empty()) {
        isa = workspace.program.setup()->isa;
        workers = workspace.workers;
        error = &workspace.error;
        seed = &workspace.seed;
    }

    // A custom operator may assume more operands than the file's subgraph has.
    void set_input(int index, const TensorView& value) override {
        if (static_cast<size_t>(index) < inputs_.size()) {
            inputs_[index] = value;
        }
    }

    TensorView output(int index) const override {
        const bool exists = live_ != nullptr && static_cast<size_t>(index) < block_.outputs.size();
        return exists ? live_->view_of(live_->plan.outputs[index]) : TensorView();
    }

    bool run() override {
        return run([](int) {});
    }

    bool run(const auto& after_step) {
        return run([](int) {}, after_step);
    }

    /// Calls the two with the index of each step.
    bool run(const auto& before_step, const auto& after_step) {
        // A loop's body may have no steps, so the watch is also asked before them.
        if (!workspace_.watch.lets_run(workspace_.error) || !prepare()) {
            return false;
        }
        const int steps = static_cast<int>(live_->steps.size());
        workspace_.step_counts.cpu += steps;
        const ArenaPoison arena_poison(*live_, graph_);
        for (int index = 0; index < steps; ++index) {
            arena_poison.enter_step(index);
            before_step(index);
            if (!run_step(index) || !workspace_.watch.lets_run(workspace_.error)) {
                live_->drop_buffers();
                return false;
            }
            after_step(index);
        }
        return true;
    }

    /// Finds or makes the plan for the shapes of the inputs. A new one that `is_kept` never gives way to another.
    bool select_plan(bool is_kept = false) {
        make_key();
        LivePlan* found = cache_.find(key_);
        if (live_ != nullptr && live_ != found) {
            live_->drop_outputs();
        }
        live_ = found;
        if (live_ == nullptr) {
            const PlanningTimer timer(workspace_);
            live_ = revised_plan();
            live_ = live_ != nullptr ? live_ : new_plan(is_kept);
        }
        if (live_ == nullptr) {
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

    /// Makes room for the plans of other shapes, which can have more steps or literals than the selected one.
    ONNXLITE_COLD void leave_room() {
        Plan& plan = live_->plan;
        leave_room_in(plan.slots, plan.layouts, plan.operands, plan.steps, plan.literals, plan.first_release,
                      plan.releases, live_->data, live_->buffers, live_->bound, live_->steps);
        live_->link(workspace_.program, *this);  // The steps point into what may just have moved.
        workspace_.planner.leave_room(plan);
    }

    ONNXLITE_COLD void release_memory() {
        live_ = revisable_ = nullptr;
        reviser_ = nullptr;
        cache_.clear();
        subgraphs_ = {};
        arena_.release();
        for (ResultPlace& result : results_) {
            result = {.target = result.target};
        }
    }

    const Plan& plan() const { return live_->plan; }
    const LivePlan& live() const { return *live_; }
    Arena& arena() { return arena_; }
    Vector<ResultPlace>& results() { return results_; }

    /// Points a slot in the caller's memory at where its input or result now is.
    void bind_slot(int index) {
        const Slot& slot = live_->plan.slots[index];
        const int result = slot.base - live_->plan.bound_inputs;
        const void* base = result < 0 ? inputs_[slot.base].data() : results_[result].data;
        live_->data[index] = const_cast<std::byte*>(static_cast<const std::byte*>(base)) + slot.offset;
    }

    ONNXLITE_COLD BlockRunner& runner_of(BlockId id) {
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

    /// After a run of the main block or the prologue: an output that owns its data, or lies in the caller's buffer.
    bool take_output(int index, Tensor& tensor) {
        const TensorView view = output(index);
        const int slot = live_->plan.outputs[index];
        ResultPlace& place = results_[index];
        if (place.data != nullptr) {
            tensor = Tensor(view, std::move(place.owner));
        } else if (live_->buffers[slot] && !has_indirect_elements(view.type())) {
            tensor = Tensor(view, std::move(live_->buffers[slot]));
        } else {
            Buffer copy = place.allocate(workspace_, static_cast<int64_t>(deep_size(view)), use_of_results());
            if (!copy) {
                return false;
            }
            const TensorView copied = deep_copy(view, copy.data());
            tensor = Tensor(copied, std::move(copy));
        }
        return true;
    }

private:
    Use use_of_results() const { return id_ == Graph::main ? Use::Recycled : Use::Lasting; }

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

    void describe_input(auto& planner, size_t index) const {
        const TensorView& input = inputs_[index];
        TensorInfo& info = planner.set_actual(input_id(index), input.shape());
        if (is_planned_by_value(index)) {
            load_values(info, static_cast<const unsigned char*>(input.data()), input.size());
        }
    }

    ONNXLITE_COLD void describe_inputs(auto& planner) const {
        planner.infos().forget();
        for (size_t i = 0; i < inputs_.size(); ++i) {
            const TensorInfo& known = graph_.values[input_id(i)].info;
            const bool is_as_known = known.is_concrete() && known.shape() == inputs_[i].shape();
            if (!is_container(inputs_[i].type()) && (!is_as_known || is_planned_by_value(i))) {
                describe_input(planner, i);
            }
        }
    }

    /// Null after a failure.
    ONNXLITE_COLD LivePlan* new_plan(bool is_kept) {
        revisable_ = nullptr;
        if (!reviser_ && !cache_.is_empty() && !cache_.is_reserved()) {
            reviser_ = workspace_.make_reviser(id_);
        }
        LivePlan& live = cache_.claim(key_, is_kept);
        live.drop_buffers();
        live.plan.room_for_forks = arena_.room(cache_.is_reserved());
        reviser_ ? describe_inputs(*reviser_) : describe_inputs(workspace_.planner);
        if (!(reviser_ ? reviser_->plan_afresh(live.plan) : workspace_.planner.plan_block(id_, live.plan))) {
            return nullptr;
        }
        live.link(workspace_.program, *this);
        revisable_ = reviser_ ? &live : nullptr;
        return &live;
    }

    /// Null if a plan has to be made afresh.
    ONNXLITE_NOINLINE LivePlan* revised_plan() {
        LivePlan* live = std::exchange(revisable_, nullptr);
        if (live == nullptr || !cache_.claim_for_revision(*live, key_)) {
            return nullptr;
        }
        for (size_t i = 0; i < inputs_.size(); ++i) {
            const bool is_same = live->plan.layouts[i + 1].shape == inputs_[i].shape() && !is_planned_by_value(i);
            if (!is_same && !is_container(inputs_[i].type())) {
                describe_input(*reviser_, i);
                reviser_->input_has_changed(input_id(i));
            }
        }
        live->plan.room_for_forks = arena_.room(cache_.is_reserved());
        const Revision* revision = reviser_->revise();
        if (revision == nullptr) {
            return nullptr;
        }
        live->relink(*revision, workspace_.program);
        revisable_ = live;
        return live;
    }

    /// Gives the plan its memory.
    bool prepare() {
        std::byte* arena = select_plan() ? arena_.fit(workspace_, live_->plan.arena_bytes) : nullptr;
        if (arena == nullptr) {
            return false;
        }
        live_->set_arena(arena);
        if (!place_results(workspace_, live_->plan, results_, use_of_results())) {
            return false;
        }
        for (const int index : live_->bound) {
            bind_slot(index);
        }
        return true;
    }

    bool run_step(int index) {
        const LiveStep& step = live_->steps[index];
        if (step.run == nullptr) {
            if (!run_unlinked(index)) {
                return false;
            }
        } else if (!(live_->plan.forks.empty() ? step.call() : call_among_forks(index))) {
            return blame(workspace_.error, graph_.nodes[live_->plan.steps[index].node]);
        }
        for (int at = live_->plan.first_release[index]; at != none; at = live_->plan.releases[at].next) {
            live_->buffers[live_->plan.releases[at].slot] = {};
        }
        return true;
    }

    ONNXLITE_NOINLINE bool call_among_forks(int index) {
        const int fork = live_->plan.steps[index].fork;
        if (!ONNXLITE_HAS_OS || fork == none) {
            return live_->steps[index].call();
        }
        const bool is_timed = id_ == Graph::main && workspace_.program.setup()->options.profile;
        return ForkRun(workspace_, *live_, fork, is_timed).call(index);
    }

    ONNXLITE_NOINLINE bool run_unlinked(int index) {
        const LiveStep& step = live_->steps[index];
        return step.params == nullptr ? DeferredStep(workspace_, *live_, index).run()
                                      : workspace_.run_on_device({graph_, id_, live_->plan, index, step.context});
    }

    bool resize_output(const RunContext& context, int index, const Shape& shape) override {
        const StepFrame& frame = frame_of(context);
        return resize_slot(workspace_, *live_, frame.slots[frame.inputs + index], shape);
    }

    std::byte* keep(size_t bytes) override { return workspace_.keep(bytes); }
    bool is_cancelled() const override { return workspace_.watch.is_over(); }
    void add_work(double multiply_adds) override { workspace_.unplanned_work += multiply_adds; }
    PagedCache* cache(int tie) override { return workspace_.caches + tie; }
    void keep_first(int64_t bytes) override { workspace_.kept_bytes = bytes; }

    SubgraphRunner& subgraph(const RunContext& context, int index) override {
        const StepFrame& frame = frame_of(context);
        const Node& node = graph_.nodes[live_->plan.steps[frame.step].node];
        if (static_cast<size_t>(index) >= node.subgraphs.size()) {
            return AbsentSubgraph::report(error);
        }
        BlockRunner& inner = runner_of(node.subgraphs[index]);
        const int* captured = frame.slots + frame.inputs + frame.outputs;
        const Vector<int>& places = inner.block_.capture_places;
        for (size_t i = 0; i < places.size(); ++i) {
            inner.inputs_[inner.block_.inputs.size() + i] = live_->view_of(captured[places[i]]);
        }
        return inner;
    }

    Workspace& workspace_;
    const Graph& graph_;
    BlockId id_;
    const Block& block_;
    Vector<TensorView> inputs_;  // And the captures.
    Vector<ResultPlace> results_;
    Vector<int64_t> key_;
    PlanCache cache_;
    LivePlan* live_ = nullptr;
    std::unique_ptr<Reviser<>> reviser_;  // Once the block has seen a second set of shapes.
    LivePlan* revisable_ = nullptr;       // The reviser's latest plan.
    Arena arena_;
    Vector<std::unique_ptr<BlockRunner>> subgraphs_;  // The main block's runner owns them all, by block id.
    Vector<std::unique_ptr<BlockRunner>>* all_subgraphs_ = nullptr;
};

}  // namespace onnxlite::detail
