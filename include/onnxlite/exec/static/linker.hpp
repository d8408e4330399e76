// Plans every block of a graph, and joins the plans into the tables of a StaticExecutor.
#pragma once

#include "onnxlite/exec/static/formula_linker.hpp"
#include "onnxlite/exec/static/options.hpp"
#include "onnxlite/plan/constant_needs.hpp"
#include "onnxlite/plan/planner.hpp"

namespace onnxlite::detail {

class StaticLinker {
    using Base = StaticAddress::Base;

public:
    constexpr StaticLinker(const Graph& graph, const OpRegistry& registry, Error& error)
        : graph_(graph),
          registry_(registry),

          error_(error),
          planner_(graph, 1, {}, error),
          needs_(constant_needs(graph)),
          formulas_(graph, needs_, tables_),
          constants_(needs_.size()),
          precomputed_(static_cast<size_t>(graph.values.size()), none) {}

    /// An axis of an input that is still free is time, and is planned for `max_frames`.
    constexpr bool link(size_t max_frames = 1) {
        tables_.max_frames = max_frames;
        tables_.addresses.push_back({});
        tables_.layouts.push_back({});
        order_ = {Graph::main, Graph::prologue};
        tables_.blocks.resize(2);
        // The prologue comes first, since the others read its results. It is over before they use the arena.
        if (!link_block(Graph::prologue)) {
            return false;
        }
        const size_t prologue_bytes = std::exchange(tables_.arena_bytes, 0);
        for (size_t index = 0; index < order_.size(); ++index) {
            if (index != Graph::prologue && !link_block(index)) {
                return false;
            }
        }
        tables_.arena_bytes = prologue_bytes > tables_.arena_bytes ? prologue_bytes : tables_.arena_bytes;
        if (tables_.root_count > most_roots) {
            return fail(error_, ErrorCode::LimitExceeded, "the graph and its subgraphs have more than ", most_roots,
                        " inputs and outputs");
        }
        if (tables_.formulas.size() > most_roots) {
            return fail(error_, ErrorCode::LimitExceeded, "the graph has more than ", most_roots, " constants");
        }
        for (const Tie& tie : graph_.ties) {
            if (!add_tie(tie)) {
                return false;
            }
        }
        return true;
    }

    constexpr const GrowingTables& tables() const { return tables_; }

    /// For each step.
    constexpr const Vector<const ParamsBox*>& params() const { return params_; }

    /// The number of steps of an operator, by its position in the operator set.
    constexpr int steps_of(size_t op) const { return op < counts_.size() ? counts_[op] : 0; }

private:
    static constexpr size_t most_roots = 65536;

    constexpr bool link_block(size_t index) {
        const BlockId id = order_[index];
        Plan& plan = plans_[plans_.add()];
        planner_.infos().forget();
        if (id == Graph::main) {
            settle_frames();
        }
        if (!planner_.plan_block(id, plan) || !check_steps(plan)) {
            return false;
        }
        // Slot 0 is shared by all blocks.
        slot_shift_ = static_cast<int>(tables_.addresses.size()) - 1;
        StaticBlock block{.first_step = static_cast<int>(tables_.steps.size()),
                          .first_root = static_cast<int>(tables_.root_count)};
        add_slots(plan, id);
        add_steps(plan);
        block.end_step = static_cast<int>(tables_.steps.size());
        block.inputs = static_cast<int>(graph_.blocks[id].inputs.size());
        block.first_output = add_operands(plan.outputs, slot_shift_);
        block.first_capture = add_operands(graph_.blocks[id].capture_places, 0);
        block.captures = static_cast<int>(graph_.blocks[id].captures.size());
        tables_.blocks[index] = block;
        if (id == Graph::prologue) {
            keep_results(plan);
        }
        return id != Graph::main || add_ports(plan);
    }

    constexpr void settle_frames() {
        for (const ValueId id : graph_.blocks[Graph::main].inputs) {
            if (const TensorInfo& info = graph_.values[id].info; !info.is_concrete()) {
                Shape shape;
                for (const Dim dim : info.dims) {
                    shape.push_back(dim.is_known() ? dim.value() : static_cast<int64_t>(tables_.max_frames));
                }
                planner_.set_actual(id, shape);
            }
        }
    }

    constexpr bool check_steps(const Plan& plan) {
        for (const Step& step : plan.steps) {
            const Node& node = graph_.nodes[step.node];
            bool needs_heap = node.op->schema->needs_heap;
            for (int i = 0; i < node.input_count() + node.output_count(); ++i) {
                needs_heap =
                    needs_heap || has_indirect_elements(plan.layouts[plan.operands[step.first_operand + i]].type);
            }
            if (needs_heap) {
                return fail(error_, ErrorCode::Unsupported, "strings and containers need a heap: ", &node);
            }
            if (step.request.is_deferred) {
                return fail(error_, ErrorCode::Unsupported, "a shape depends on data in ", &node);
            }
        }
        return true;
    }

    constexpr StaticAddress add_storage(int64_t bytes) {
        const size_t offset = tables_.storage_bytes;
        tables_.storage_bytes += round_up(static_cast<size_t>(bytes), buffer_alignment);
        return {.offset = offset, .base = Base::Storage};
    }

    constexpr StaticAddress add_to_pool(size_t bytes) {
        const size_t offset = round_up(tables_.pool.size(), 8);
        tables_.pool.resize(offset + bytes);
        return {.offset = offset, .base = Base::Pool};
    }

    constexpr StaticAddress place_constant(const ConstantNeed& need) {
        const Constant& constant = graph_.constant_of(need.value);
        const TensorInfo& info = graph_.values[need.value].info;
        const std::string_view bytes = constant.in_place();
        if (constant.origin == Constant::Origin::Pointer) {
            return {.pointer = constant.pointer, .base = Base::Pointer};
        }
        if (!registry_.target.copies_weights && formulas_.takes(need)) {
            return formulas_.place(need.value);
        }
        const StaticAddress in_place{.pointer = bytes.data(), .base = Base::Pointer};
        if (constant.is_replaceable) {
            const auto size = static_cast<size_t>(bytes_of(layout_of(info)));
            const StaticAddress first = bytes.empty() ? write_to_pool(constant, info) : in_place;
            const StaticAddress copy = add_storage(static_cast<int64_t>(size));
            tables_.copies.push_back({first, copy.offset, size, false, graph_.values[need.value].constant});
            return copy;
        }
        // Weights that runs stream from the cache are quicker to read when no load straddles two of its lines.
        constexpr size_t most_cached_bytes = size_t{1} << 20;
        const bool gains_by_alignment =
            registry_.target.copies_weights && need.after_prologue && bytes.size() <= most_cached_bytes;
        if (!bytes.empty() && !gains_by_alignment && (!need.alignment || element_size(info.type) == 1)) {
            return in_place;
        }
        // Copying at start-up is much cheaper than in the compiler, but takes memory.
        if (!bytes.empty() && registry_.target.copies_weights) {
            const StaticAddress copy = add_storage(static_cast<int64_t>(bytes.size()));
            tables_.copies.push_back({in_place, copy.offset, bytes.size(), false});
            return copy;
        }
        return write_to_pool(constant, info);
    }

    constexpr StaticAddress write_to_pool(const Constant& constant, const TensorInfo& info) {
        const StaticAddress address = add_to_pool(static_cast<size_t>(bytes_of(layout_of(info))));
        write_constant(constant, info, tables_.pool.data() + address.offset);
        return address;
    }

    constexpr StaticAddress address_of_constant(ValueId id) {
        if (graph_.values[id].is_precomputed) {
            return results_[precomputed_[id]];
        }
        const int constant = graph_.values[id].constant;
        if (constants_[constant].base == Base::None) {
            constants_[constant] = place_constant(needs_[constant]);
        }
        return constants_[constant];
    }

    static constexpr StaticAddress at_root(size_t root) {
        return {.root = static_cast<uint16_t>(root), .base = Base::Bound};
    }

    /// The memory that the caller of a block provides.
    constexpr Vector<StaticAddress> bound_addresses(const Plan& plan, BlockId id) {
        Vector<StaticAddress> bound;
        for (int i = 0; i < plan.bound_inputs; ++i) {
            bound.push_back(at_root(tables_.root_count++));
        }
        for (size_t i = 0; i < plan.outputs.size(); ++i) {
            if (id == Graph::main) {
                bound.push_back(at_root(tables_.root_count++));
            } else {
                bound.push_back(plan.writes_output(i) ? add_storage(bytes_of(plan.layouts[plan.outputs[i]]))
                                                      : StaticAddress());
            }
        }
        return bound;
    }

    constexpr void add_slots(const Plan& plan, BlockId id) {
        const Vector<StaticAddress> bound = bound_addresses(plan, id);
        const StaticAddress literals = add_to_pool(plan.literals.size());
        for (size_t i = 0; i < plan.literals.size(); ++i) {
            tables_.pool[literals.offset + i] = plan.literals[i];
        }
        tables_.addresses.reserve(tables_.addresses.size() + plan.slots.size());
        tables_.layouts.reserve(tables_.addresses.size() + plan.slots.size());
        for (size_t i = 1; i < plan.slots.size(); ++i) {
            const Slot& slot = plan.slots[i];
            StaticAddress address{.offset = tables_.arena_bytes, .base = Base::Arena};
            if (slot.home != Home::Arena) {
                address = slot.home == Home::Constant ? address_of_constant(slot.base)
                                                      : (slot.home == Home::Literal ? literals : bound[slot.base]);
            }
            address.offset += static_cast<size_t>(slot.offset);
            tables_.addresses.push_back(address);
            tables_.layouts.push_back(plan.layouts[i]);
        }
        tables_.arena_bytes += static_cast<size_t>(plan.arena_bytes);
    }

    constexpr int add_operands(const Vector<int>& slots, int shift) {
        const int first = static_cast<int>(tables_.operands.size());
        for (const int slot : slots) {
            tables_.operands.push_back(slot == 0 ? 0 : slot + shift);
        }
        return first;
    }

    constexpr TextRange add_text(std::string_view text) {
        const TextRange range{tables_.text.size(), text.size()};
        for (const char character : text) {
            tables_.text.push_back(character);
        }
        return range;
    }

    constexpr void add_steps(const Plan& plan) {
        const int first_operand = add_operands(plan.operands, slot_shift_);
        for (int index = 0; index < static_cast<int>(plan.steps.size()); ++index) {
            const Step& step = plan.steps[index];
            const Node& node = graph_.nodes[step.node];
            const int op = registry_.find(node.op->schema->name, node.op->kind)->position;
            counts_.resize(std::max(counts_.size(), static_cast<size_t>(op) + 1));
            const int operands = node.input_count() + node.output_count() + static_cast<int>(node.captures.size());
            tables_.steps.push_back(
                {op, step.request.kernel, counts_[op]++, first_operand + step.first_operand, operands,
                 node.input_count(), node.output_count(), step.scratch == 0 ? 0 : step.scratch + slot_shift_,
                 static_cast<int>(order_.size()), step.request.flushes_denormals(), node.op->runs_fixed});
            if (node.op->can_fail) {
                tables_.steps.back().label = add_text(Error(ErrorCode::RunFailed, &node).message());
            }
            params_.push_back(plan.params[step.position].get());
            for (const BlockId subgraph : node.subgraphs) {
                order_.push_back(subgraph);
                tables_.blocks.push_back({});
            }
        }
    }

    constexpr void keep_results(const Plan& plan) {
        const Vector<ValueId>& outputs = graph_.blocks[Graph::prologue].outputs;
        for (size_t i = 0; i < outputs.size(); ++i) {
            StaticAddress address = tables_.addresses[plan.outputs[i] + slot_shift_];
            if (address.base == Base::Arena) {
                const int64_t bytes = bytes_of(plan.layouts[plan.outputs[i]]);
                const StaticAddress from = std::exchange(address, add_storage(bytes));
                tables_.copies.push_back({from, address.offset, static_cast<size_t>(bytes), true});
            }
            precomputed_[outputs[i]] = static_cast<int>(results_.size());
            results_.push_back(address);
        }
    }

    constexpr StaticPort add_port(std::string_view name, int slot) {
        return {add_text(name), slot, add_storage(bytes_of(tables_.layouts[slot])).offset};
    }

    constexpr bool add_ports(const Plan& plan) {
        const Block& block = graph_.blocks[Graph::main];
        for (size_t i = 0; i < block.inputs.size(); ++i) {
            tables_.inputs.push_back(
                add_port(graph_.values[block.inputs[i]].name, slot_shift_ + 1 + static_cast<int>(i)));
        }
        for (size_t i = 0; i < block.outputs.size(); ++i) {
            if (has_indirect_elements(plan.layouts[plan.outputs[i]].type)) {
                return fail(error_, ErrorCode::Unsupported, "strings and containers need a heap: the output ",
                            Quoted{graph_.output_names[i]});
            }
            tables_.outputs.push_back(add_port(graph_.output_names[i], own_slot_of_output(plan, i)));
        }
        return true;
    }

    /// An output that is a constant, or a view of something else, is copied: it can then be bound like any other, and
    /// stays as it is when state overwrites an input.
    constexpr int own_slot_of_output(const Plan& plan, size_t index) {
        const int slot = slot_shift_ + plan.outputs[index];
        if (plan.writes_output(index)) {
            return slot;
        }
        const Layout& layout = plan.layouts[plan.outputs[index]];
        const int copy = static_cast<int>(tables_.addresses.size());
        tables_.addresses.push_back(at_root(static_cast<size_t>(plan.bound_inputs) + index));
        tables_.layouts.push_back(layout);
        tables_.moves.push_back({slot, copy, static_cast<size_t>(bytes_of(layout))});
        return copy;
    }

    constexpr bool add_tie(const Tie& tie) {
        StaticPort& output = tables_.outputs[tie.output];
        StaticPort& input = tables_.inputs[tie.input];
        const Quoted name{graph_.values[graph_.blocks[Graph::main].inputs[tie.input]].name};
        if (std::exchange(input.is_state, true)) {
            return fail(error_, ErrorCode::InvalidArgument, "the input ", name, " is tied twice");
        }
        if (tie.history.kind != History::Kind::None) {
            add_history(tie, output, input);
            return true;
        }
        const Layout& from = tables_.layouts[output.slot];
        const Layout& to = tables_.layouts[input.slot];
        if (from.type != to.type || !(from.shape == to.shape)) {
            return fail(error_, ErrorCode::InvalidArgument, "cannot tie the output ",
                        Quoted{graph_.output_names[tie.output]}, ", ", from.type, " ", from.shape, ", to the input ",
                        name, ", ", to.type, " ", to.shape);
        }
        tables_.moves.push_back({output.slot, input.slot, static_cast<size_t>(bytes_of(to)), true});
        return true;
    }

    /// Both ports then show the state as ONNX has it, whatever their roots point to.
    constexpr void add_history(const Tie& tie, StaticPort& output, StaticPort& input) {
        const size_t shown = input.home;
        if (tie.history.kind == History::Kind::Ring) {
            input.home = add_storage(static_cast<int64_t>(2 * tie.history.bytes())).offset;
        }
        input.history = output.history = static_cast<int>(tables_.histories.size());
        tables_.histories.push_back({tie.history, tie.input, output.slot, input.home, shown});
        const Layout layout = tables_.layouts[input.slot];
        input.slot = output.slot = static_cast<int>(tables_.addresses.size());
        tables_.addresses.push_back({.offset = shown, .base = Base::Storage});
        tables_.layouts.push_back(layout);
    }

    const Graph& graph_;
    const OpRegistry& registry_;

    Error& error_;
    Planner planner_;
    StableVector<Plan> plans_;
    GrowingTables tables_;
    Vector<BlockId> order_;  // The graph's block for each of the tables'.
    Vector<ConstantNeed> needs_;
    FormulaLinker formulas_;
    Vector<StaticAddress> constants_;  // For each constant of the graph.
    Vector<int> precomputed_;          // For each value, its place in `results_`.
    Vector<StaticAddress> results_;
    Vector<const ParamsBox*> params_;
    Vector<int> counts_;
    int slot_shift_ = 0;
};

}  // namespace onnxlite::detail
