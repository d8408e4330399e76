// Makes the plan of a block. One planner serves every plan of an executor and keeps its memory between them.
#pragma once

#include "onnxlite/plan/lifetimes.hpp"
#include "onnxlite/plan/node_planner.hpp"

namespace onnxlite::detail {

class Planner : public NodePlanner {
public:
    constexpr Planner(const Graph& graph, int threads, const Limits& limits, Error& error)
        : NodePlanner(graph, threads, limits, error),
          graph_(graph),
          places_(static_cast<size_t>(graph.values.size())) {}

    /// First call `infos().forget()`, and `set_actual` for each input whose shape the graph does not fix.
    ONNXLITE_COLD constexpr bool plan_block(BlockId id, Plan& plan) { return draft_block(id, plan) && finish_block(); }

    /// So that planning a block much like the last allocates nothing.
    constexpr void leave_room(Plan& plan) { lifetimes_.leave_room(plan); }

protected:
    /// Makes the steps and the slots, but gives them no places in memory yet.
    ONNXLITE_COLD constexpr bool draft_block(BlockId id, Plan& plan) {
        const Block& block = graph_.blocks[id];
        start(block, plan);
        may_fork_ = id != Graph::prologue;
        is_subgraph_ = id != Graph::main && id != Graph::prologue;
        for (size_t position = 0; position < block.nodes.size(); ++position) {
            if (!plan_node(block.nodes[position], static_cast<int>(position))) {
                return false;
            }
        }
        for (const ValueId output : block.outputs) {
            plan.outputs.push_back(slot_of(output));
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool finish_block() {
        lifetimes_.finish(*plan_, graph_, !is_subgraph_, limit(), may_fork_ ? threads() : 1);
        return std::max(plan_->arena_bytes, plan_->device_bytes) <= limit() ||
               fail(error(), ErrorCode::LimitExceeded, "a run needs more memory than the limit of ", limit(), " bytes");
    }

    constexpr Plan& drafted() { return *plan_; }
    constexpr Lifetimes& lifetimes() { return lifetimes_; }

    /// `none` for a value that is left out, or that no step has needed.
    constexpr int existing_slot(ValueId id) const {
        return id != none && places_[id].round == round_ ? places_[id].slot : none;
    }

    constexpr Slot add_literal_room(size_t bytes) {
        const size_t offset = round_up(plan_->literals.size(), 8);
        plan_->literals.resize(offset + bytes);
        return {Home::Literal, none, static_cast<int64_t>(offset)};
    }

    constexpr void write_literal(const Slot& slot, const TensorInfo& info) {
        const size_t size = element_size(info.type);
        for (size_t i = 0; i < info.values.size(); ++i) {
            unsigned char* bytes = &plan_->literals[static_cast<size_t>(slot.offset) + i * size];
            store_little_endian(bytes, bits_of_carried(info.type, info.values[i]), size);
        }
    }

    constexpr bool is_folded(const Node& node) {
        for (const ValueId id : node.outputs) {
            if (id != none && (!infos().read(id).is_known() || graph_.is_ready(id))) {
                return false;
            }
        }
        return true;
    }

    /// Plans a node that has been inferred, unless that has to wait for the run.
    constexpr bool request_step(const Node& node, int position, StepRequest& request) {
        request.is_deferred = !are_concrete(node.inputs) || !are_concrete(node.outputs);
        while (plan_->params.size() <= position) {
            plan_->params.add();
        }
        return request.is_deferred || plan(node, request, plan_->params[position]);
    }

    constexpr ViewRequest view_of(const Node& node, int output) const {
        if (node.op->schema->reshapes) {
            return {0, 0};
        }
        return views().empty() ? ViewRequest() : views()[output];
    }

    /// If every output of the node that was just planned is a part of an input, no step is needed.
    ONNXLITE_COLD constexpr bool is_all_views(const Node& node) {
        for (int i = 0; i < node.output_count(); ++i) {
            const int input = view_of(node, i).input;
            if (node.outputs[i] != none && (input == none || !can_view(node, input))) {
                return false;
            }
        }
        return true;
    }

private:
    struct Place {
        uint64_t round = 0;
        int slot = 0;
    };

    constexpr void start(const Block& block, Plan& plan) {
        ++round_;
        plan_ = &plan;
        plan.clear();
        lifetimes_.clear();
        add_slot({}, {});
        plan.bound_inputs = 0;
        own_inputs_ = static_cast<int>(block.inputs.size());
        for (const Vector<ValueId>* ids : {&block.inputs, &block.captures}) {
            for (const ValueId input : *ids) {
                define(input, {Home::Bound, plan.bound_inputs++, 0});
            }
        }
    }

    constexpr int next_step() const { return static_cast<int>(plan_->steps.size()); }

    ONNXLITE_COLD constexpr int add_slot(const Slot& slot, const Layout& layout) {
        plan_->slots.push_back(slot);
        plan_->layouts.push_back(layout);
        return static_cast<int>(plan_->slots.size()) - 1;
    }

    ONNXLITE_COLD constexpr int define(ValueId id, const Slot& slot) {
        places_[id] = {round_, add_slot(slot, layout_of(infos().read(id)))};
        return places_[id].slot;
    }

    /// Constants and folded values get their slots when they are first read.
    ONNXLITE_COLD constexpr int slot_of(ValueId id) {
        if (id == none) {
            return 0;
        }
        if (places_[id].round == round_) {
            return places_[id].slot;
        }
        return define(id, graph_.is_ready(id) ? Slot{Home::Constant, id, 0} : add_literal(infos().read(id)));
    }

    constexpr Slot add_literal(const TensorInfo& info) {
        const Slot slot = add_literal_room(element_size(info.type) * info.values.size());
        write_literal(slot, info);
        return slot;
    }

    constexpr bool have_changed(const Vector<ValueId>& ids) {
        for (const ValueId id : ids) {
            if (id != none && infos().has_changed(id)) {
                return true;
            }
        }
        return false;
    }

    ONNXLITE_COLD constexpr bool plan_node(NodeId id, int position) {
        const Node& node = graph_.nodes[id];
        // What was inferred at load still holds where nothing has been learnt since.
        const bool is_settled =
            !have_changed(node.inputs) && !have_changed(node.captures) && !node.is_faulty && are_concrete(node.outputs);
        if (!is_settled && !infer(node)) {
            return false;
        }
        if (is_folded(node)) {
            return true;
        }
        if (outputs_are_empty(node)) {
            return define_outputs(node, false);
        }
        Step step{.node = id, .position = position};
        if (!request_step(node, position, step.request)) {
            return false;
        }
        if (step.request.is_deferred || !is_all_views(node)) {
            return add_step(node, step);
        }
        define_views(node);
        return true;
    }

    constexpr bool can_view(const Node& node, int input) {
        const Slot& slot = plan_->slots[slot_of(node.inputs[input])];
        const bool is_loop_state = is_subgraph_ && slot.home == Home::Bound && slot.base < own_inputs_;
        const bool may_be_unaligned = slot.home == Home::Constant && node.op->schema->unaligned != 0;
        return slot.home != Home::Dynamic && !is_loop_state && !may_be_unaligned;
    }

    ONNXLITE_COLD constexpr void define_views(const Node& node) {
        for (int i = 0; i < node.output_count(); ++i) {
            if (node.outputs[i] != none) {
                const ViewRequest view = view_of(node, i);
                const int source = slot_of(node.inputs[view.input]);
                Slot slot = plan_->slots[source];
                slot.offset += view.offset;
                define(node.outputs[i], slot);
            }
        }
    }

    ONNXLITE_COLD constexpr bool define_outputs(const Node& node, bool is_deferred) {
        for (const ValueId id : node.outputs) {
            if (id == none) {
                continue;
            }
            const int slot = define(id, {Home::Dynamic, next_step(), 0});
            if (is_deferred) {
                plan_->slots[slot].is_fixed = plan_->layouts[slot].count >= 0;
                continue;
            }
            const int64_t bytes = bytes_of(plan_->layouts[slot]);
            if (!check_size(node, bytes)) {
                return false;
            }
            const int widening = graph_.values[id].is_on_device ? device_widening(plan_->layouts[slot].type) : 0;
            plan_->slots[slot] = lifetimes_.add_region(bytes, next_step(), widening);
        }
        return true;
    }

    constexpr void add_operands(const Vector<ValueId>& ids) {
        for (const ValueId id : ids) {
            const int slot = slot_of(id);
            plan_->operands.push_back(slot);
            lifetimes_.touch(plan_->slots[slot], next_step());
        }
    }

    ONNXLITE_COLD constexpr bool add_step(const Node& node, Step& step) {
        if (!define_outputs(node, step.request.is_deferred)) {
            return false;
        }
        step.first_operand = static_cast<int>(plan_->operands.size());
        add_operands(node.inputs);
        add_operands(node.outputs);
        add_operands(node.captures);
        if (step.request.is_deferred) {
            step.request.in_place = 0;
            step.scratch = add_slot({Home::Dynamic, next_step(), 0}, {});
        } else if (step.request.scratch_bytes > 0) {
            const int widening = node.op->is_on_device ? 1 : 0;
            step.scratch = add_slot(lifetimes_.add_region(step.request.scratch_bytes, next_step(), widening), {});
        }
        plan_->steps.push_back(step);
        return true;
    }

    const Graph& graph_;
    Vector<Place> places_;
    uint64_t round_ = 0;
    Lifetimes lifetimes_;
    Plan* plan_ = nullptr;
    int own_inputs_ = 0;
    bool is_subgraph_ = false;
    bool may_fork_ = false;
};

}  // namespace onnxlite::detail
