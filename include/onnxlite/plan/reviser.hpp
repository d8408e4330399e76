// Changes a plan to suit other input shapes, by planning again only the nodes that the change reaches. A decoder gets
// a new length on every run, and few of its nodes depend on that.
#pragma once

#include "onnxlite/plan/planner.hpp"

namespace onnxlite::detail {

/// What a revision has changed, apart from shapes and the contents of parameters.
struct Revision {
    Vector<int> slots;  ///< They have other offsets.
    Vector<int> steps;  ///< They have another kernel, or treat denormal numbers differently.
    bool is_repacked = false;
};

/// Plans one block, and remembers enough to revise its latest plan. The result is the plan that it would make afresh.
ONNXLITE_LAZY
class Reviser : private Planner {
public:
    using Planner::infos;
    using Planner::set_actual;

    ONNXLITE_COLD Reviser(const Graph& graph, BlockId id, int threads, const Limits& limits, Error& error)
        : Planner(graph, threads, limits, error),
          id_(id),
          block_(graph.blocks[id]),
          first_reader_(static_cast<size_t>(graph.values.size()), none),
          steps_(block_.nodes.size(), none),
          is_due_(block_.nodes.size()) {
        for (int position = 0; position < static_cast<int>(block_.nodes.size()); ++position) {
            add_reader(node_at(position).inputs, position);
            add_reader(node_at(position).captures, position);
        }
    }

    /// As `Planner::plan_block`.
    ONNXLITE_COLD bool plan_afresh(Plan& plan) {
        if (!draft_block(id_, plan)) {
            return false;
        }
        slots_ = plan.slots;
        regions_ = lifetimes().regions();
        roomy_literals_.clear();
        for (size_t position = 0; position < steps_.size(); ++position) {
            steps_[position] = none;
            is_due_[position] = false;
        }
        for (int step = 0; step < static_cast<int>(plan.steps.size()); ++step) {
            steps_[plan.steps[step].position] = step;
        }
        return finish_block();
    }

    /// Call after `set_actual` for an input of the block.
    void input_has_changed(ValueId id) { pass_on(id); }

    /// Null if the new shapes need other steps, or are at fault. The plan is then unusable, and is to be made afresh.
    const Revision* revise() {
        revision_.slots.clear();
        revision_.steps.clear();
        revision_.is_repacked = false;
        for (int position = 0; position < static_cast<int>(is_due_.size()); ++position) {
            if (std::exchange(is_due_[position], false) && !revise_node(position)) {
                return nullptr;
            }
        }
        return !revision_.is_repacked || repack() ? &revision_ : nullptr;
    }

private:
    struct Reader {
        int position;
        int next;
    };

    enum class Fate : uint8_t { Folded, Empty, Computed };

    const Node& node_at(int position) { return infos().graph().nodes[block_.nodes[position]]; }

    void add_reader(const Vector<ValueId>& ids, int position) {
        for (const ValueId id : ids) {
            if (id != none && !infos().graph().is_ready(id)) {
                readers_.push_back({position, first_reader_[id]});
                first_reader_[id] = static_cast<int>(readers_.size()) - 1;
            }
        }
    }

    void pass_on(ValueId id) {
        if (const int slot = existing_slot(id); slot != none) {
            drafted().layouts[slot] = layout_of(infos().read(id));
        }
        for (int at = first_reader_[id]; at != none; at = readers_[at].next) {
            is_due_[readers_[at].position] = true;
        }
    }

    static bool are_same(std::span<const Dim> a, std::span<const Dim> b) {
        const auto same = [](Dim x, Dim y) { return x.value() == y.value(); };
        return std::equal(a.begin(), a.end(), b.begin(), b.end(), same);
    }

    static bool are_same(const TensorInfo& a, const TensorInfo& b) {
        return a.ranked == b.ranked && a.has_values == b.has_values && are_same(a.dims, b.dims) &&
               are_same(a.values, b.values);
    }

    Fate fate_of(const Node& node) {
        if (is_folded(node)) {
            return Fate::Folded;
        }
        return outputs_are_empty(node) ? Fate::Empty : Fate::Computed;
    }

    bool infer_again(const Node& node) {
        before_.resize(std::max(before_.size(), node.outputs.size()));
        for (int i = 0; i < node.output_count(); ++i) {
            before_[i] = infos().read(node.outputs[i]);
        }
        if (!infer(node)) {
            return false;
        }
        for (int i = 0; i < node.output_count(); ++i) {
            if (node.outputs[i] != none && !are_same(before_[i], infos().read(node.outputs[i]))) {
                pass_on(node.outputs[i]);
            }
        }
        return true;
    }

    bool revise_node(int position) {
        const Node& node = node_at(position);
        const int step = steps_[position];
        const Fate fate = step != none ? Fate::Computed : fate_of(node);
        if (!infer_again(node) || fate_of(node) != fate) {
            return false;
        }
        if (fate == Fate::Folded) {
            revise_literals(node);
        }
        if (fate != Fate::Computed) {
            return true;
        }
        const bool is_deferred = step != none && drafted().steps[step].request.is_deferred;
        const ParamsBox* box = drafted().params[position].get();
        StepRequest request;
        if (!request_step(node, position, request) || request.is_deferred != is_deferred) {
            return false;
        }
        if (request.is_deferred) {
            return keeps_fixed_outputs(node);
        }
        if (is_all_views(node) != (step == none) || drafted().slots.size() != slots_.size()) {
            return false;
        }
        if (step == none) {
            return revise_views(node);
        }
        return box == drafted().params[position].get() && revise_step(node, step, request);
    }

    /// A literal that grows moves to the end, where it gets room for any size that it can have.
    void revise_literals(const Node& node) {
        for (int i = 0; i < node.output_count(); ++i) {
            const int slot = existing_slot(node.outputs[i]);
            if (slot == none) {
                continue;
            }
            const TensorInfo& info = infos().read(node.outputs[i]);
            if (info.values.size() > before_[i].values.size() &&
                std::find(roomy_literals_.begin(), roomy_literals_.end(), slot) == roomy_literals_.end()) {
                const size_t count = std::max(info.values.size(), static_cast<size_t>(max_carried(info.type)));
                slots_[slot] = drafted().slots[slot] = add_literal_room(count * element_size(info.type));
                roomy_literals_.push_back(slot);
                list_literals();
            }
            write_literal(slots_[slot], info);
        }
    }

    void list_literals() {
        for (int slot = 0; slot < static_cast<int>(slots_.size()); ++slot) {
            if (slots_[slot].home == Home::Literal) {
                revision_.slots.push_back(slot);
            }
        }
    }

    bool keeps_fixed_outputs(const Node& node) {
        return std::all_of(node.outputs.begin(), node.outputs.end(), [&](ValueId id) {
            return id == none || slots_[existing_slot(id)].is_fixed == infos().read(id).is_concrete();
        });
    }

    /// A view of another input than before would change how long buffers live.
    bool revise_views(const Node& node) {
        for (int i = 0; i < node.output_count(); ++i) {
            const int slot = existing_slot(node.outputs[i]);
            if (slot == none) {
                continue;
            }
            const ViewRequest view = view_of(node, i);
            const int source = existing_slot(node.inputs[view.input]);
            if (source == none || slots_[source].home != slots_[slot].home ||
                slots_[source].base != slots_[slot].base) {
                return false;
            }
            const int64_t offset = slots_[source].offset + view.offset;
            if (std::exchange(slots_[slot].offset, offset) != offset) {
                drafted().slots[slot].offset = offset;
                revision_.slots.push_back(slot);
                pass_on(node.outputs[i]);
            }
            revision_.is_repacked = revision_.is_repacked || slots_[slot].home == Home::Arena;
        }
        return true;
    }

    bool revise_step(const Node& node, int index, const StepRequest& request) {
        Step& step = drafted().steps[index];
        if ((request.scratch_bytes > 0) != (step.scratch != 0)) {
            return false;
        }
        for (const ValueId id : node.outputs) {
            const int slot = existing_slot(id);
            if (slot != none && !resize_region(slot, bytes_of(drafted().layouts[slot]))) {
                return false;
            }
        }
        if (request.kernel != step.request.kernel || request.flushes_denormals() != step.request.flushes_denormals()) {
            revision_.steps.push_back(index);
        }
        revision_.is_repacked = revision_.is_repacked || request.in_place != 0 || step.request.in_place != 0;
        step.request = request;
        return step.scratch == 0 || resize_region(step.scratch, request.scratch_bytes);
    }

    /// A result that goes straight to the caller takes no room in the arena.
    bool resize_region(int slot, int64_t bytes) {
        const int64_t old_bytes = std::exchange(regions_[slots_[slot].base].bytes, bytes);
        const bool moves_others = spaced_size(old_bytes) != spaced_size(bytes) || old_bytes == 0 || bytes == 0;
        revision_.is_repacked = revision_.is_repacked || (moves_others && drafted().slots[slot].home != Home::Bound);
        return bytes <= limit();
    }

    bool repack() {
        drafted().slots = slots_;
        drafted().first_release.clear();
        drafted().releases.clear();
        lifetimes().regions() = regions_;
        return finish_block();
    }

    BlockId id_;
    const Block& block_;
    Vector<int> first_reader_;  // For each value, the head of a list in `readers_`.
    Vector<Reader> readers_;
    Vector<int> steps_;       // By position in the block,
    Vector<bool> is_due_;     // like this.
    Vector<Slot> slots_;      // As they are before `Lifetimes::finish`,
    Vector<Region> regions_;  // like these.
    Vector<int> roomy_literals_;
    Vector<TensorInfo> before_;  // The outputs of the node that is being revised.
    Revision revision_;
};

}  // namespace onnxlite::detail
