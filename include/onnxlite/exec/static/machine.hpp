// Runs the tables of a compiled model: each step is a call with constant parameters.
#pragma once

#include <atomic>

#include "onnxlite/exec/static/calls.hpp"
#include "onnxlite/platform/float_control.hpp"

namespace onnxlite::detail {

template <class Compiler>
class StaticMachine final : public RunServices {
    using Base = StaticAddress::Base;

public:
    static constexpr const auto& tables = static_image<Compiler>.tables;

    explicit StaticMachine(Isa chosen) {
        isa = chosen;
        seed = &seed_;
        for (size_t slot = 0; slot < addresses.size(); ++slot) {
            data_[slot] = resolve(addresses[slot]);
        }
        copy_weights(false);
        Result<void> prepared = run_block<Graph::prologue>();
        copy_weights(true);
        if constexpr (can_fail(Graph::prologue)) {
            prologue_ = prepared;
        }
    }

    StaticMachine(const StaticMachine&) = delete;
    StaticMachine& operator=(const StaticMachine&) = delete;

    void* data(int slot) const { return data_[static_cast<size_t>(slot)]; }

    Result<void> run() {
        if constexpr (can_fail(Graph::prologue)) {
            if (!prologue_) {
                return prologue_;
            }
        }
        return run_block<Graph::main>();
    }

    void reset() {
        for (const StaticMove& move : moves) {
            if (move.is_state && move.bytes > 0) {
                std::memset(data(move.to), 0, move.bytes);
            }
        }
    }

    void bind_input(size_t index, const void* memory) {
        move_port(inputs[index].slot, const_cast<void*>(memory));
        place_outputs();
    }

    void bind_output(size_t index, void* memory) {
        targets_[index] = memory;
        place_outputs();
    }

private:
    // Each is a constant of its own, so that the program holds only those that it reads.
    static constexpr auto addresses = tables.addresses;
    static constexpr auto layouts = tables.layouts;
    static constexpr auto operands = tables.operands;
    static constexpr auto copies = tables.copies;
    static constexpr auto text = tables.text;
    static constexpr auto blocks = tables.blocks;
    static constexpr auto steps = tables.steps;
    static constexpr auto moves = tables.moves;
    static constexpr auto inputs = tables.inputs;
    static constexpr auto outputs = tables.outputs;
    static constexpr auto calls = StaticCalls<Compiler>::make();
    alignas(16) static constexpr auto pool = tables.pool;

    /// Up to this many steps are called directly, so that kernels shed the code that their parameters rule out. More
    /// are quicker in a loop, whose code stays in the instruction cache.
    static constexpr int most_unrolled_steps = 16;

    template <int Index>
    static constexpr StaticCall call_at = calls[Index];

    static constexpr size_t subgraph_count = tables.blocks.size() - (Graph::prologue + 1);

    static constexpr bool can_fail(size_t block) {
        for (int index = tables.blocks[block].first_step; index < tables.blocks[block].end_step; ++index) {
            if (tables.steps[static_cast<size_t>(index)].label.size > 0) {
                return true;
            }
        }
        return false;
    }

    struct Nothing {};

    class Runner final : public SubgraphRunner {
    public:
        StaticMachine* machine = nullptr;
        const StaticBlock* block = nullptr;
        bool (StaticMachine::*body)() = nullptr;

        void set_input(int index, const TensorView& value) override { bind(index, value.data()); }
        bool run() override { return (machine->*body)(); }

        TensorView output(int index) const override {
            const auto slot = static_cast<size_t>(operands.data()[block->first_output + index]);
            return {layouts[slot].type, machine->data_[slot], layouts[slot].shape};
        }

        void bind(int input, const void* memory) const {
            for (auto slot = static_cast<size_t>(block->first_slot); slot < static_cast<size_t>(block->end_slot);
                 ++slot) {
                if (addresses[slot].base == Base::Bound && addresses[slot].input == input) {
                    machine->data_[slot] = static_cast<std::byte*>(const_cast<void*>(memory)) + addresses[slot].offset;
                }
            }
        }
    };

    void* resolve(const StaticAddress& address) {
        switch (address.base) {
            case Base::Pointer:
                return static_cast<std::byte*>(const_cast<void*>(address.pointer)) + address.offset;
            case Base::Pool:
                return const_cast<unsigned char*>(pool.data()) + address.offset;
            case Base::Arena:
                return memory_ + tables.storage_bytes + address.offset;
            case Base::Storage:
                return memory_ + address.offset;
            default:
                return nullptr;
        }
    }

    size_t bytes_in(int slot) const { return static_cast<size_t>(bytes_of(layouts[static_cast<size_t>(slot)])); }

    /// Moves a port, and the views of it, to other memory.
    void move_port(int port, void* memory) {
        const size_t begin = addresses[static_cast<size_t>(port)].offset;
        const size_t end = begin + bytes_in(port);
        for (size_t slot = 0; slot < addresses.size(); ++slot) {
            const size_t offset = addresses[slot].offset;
            if (addresses[slot].base == Base::Storage && offset >= begin && offset < end) {
                data_[slot] = static_cast<std::byte*>(memory) + (offset - begin);
            }
        }
    }

    bool overlaps_an_input(const void* memory, size_t bytes) const {
        const auto start = reinterpret_cast<uintptr_t>(memory);
        for (const StaticPort& input : inputs) {
            const auto other = reinterpret_cast<uintptr_t>(data(input.slot));
            if (start < other + bytes_in(input.slot) && other < start + bytes) {
                return true;
            }
        }
        return false;
    }

    /// An output that is bound over an input stays in the object while the steps may still read that input.
    void place_outputs() {
        has_late_outputs_ = false;
        for (size_t index = 0; index < outputs.size(); ++index) {
            const int slot = outputs[index].slot;
            if (targets_[index] != nullptr) {
                const bool is_late = overlaps_an_input(targets_[index], bytes_in(slot));
                move_port(slot, is_late ? resolve(addresses[static_cast<size_t>(slot)]) : targets_[index]);
                has_late_outputs_ = has_late_outputs_ || is_late;
            }
        }
    }

    ONNXLITE_NOINLINE void copy_late_outputs() {
        for (size_t index = 0; index < outputs.size(); ++index) {
            const int slot = outputs[index].slot;
            if (targets_[index] != nullptr && targets_[index] != data(slot)) {
                std::memmove(targets_[index], data(slot), bytes_in(slot));
            }
        }
    }

    void copy_weights(bool is_after_prologue) {
        for (const StaticCopy& copy : copies) {
            if (copy.is_after_prologue == is_after_prologue) {
                copy_bytes(memory_ + copy.to, resolve(copy.from), copy.bytes);
            }
        }
    }

    template <size_t Block>
    Result<void> run_block() {
        if constexpr (can_fail(Block)) {
            Error fault;
            error = &fault;
            const bool succeeded = run_outermost<Block>();
            error = nullptr;
            return succeeded ? Result<void>() : Result<void>(fault);
        } else {
            run_outermost<Block>();
            return {};
        }
    }

    /// A run that fails leaves the state as it was.
    template <size_t Block>
    bool run_outermost() {
        if (!run_body<Block>()) {
            return false;
        }
        if constexpr (Block == Graph::main) {
            for (const StaticMove& move : moves) {
                copy_bytes(data(move.to), data(move.from), move.bytes);
            }
            if (has_late_outputs_) {
                copy_late_outputs();
            }
        }
        return true;
    }

    template <size_t Block>
    bool run_body() {
        constexpr int first = tables.blocks[Block].first_step;
        constexpr int count = tables.blocks[Block].end_step - first;
        DenormalMode flush(Denormals::AsTheCallerSet);
        if constexpr (count <= most_unrolled_steps) {
            return run_unrolled<Block, first>(flush, std::make_integer_sequence<int, count>{});
        } else {
            for (int index = first; index < first + count; ++index) {
                if (!run_step<Block>(calls[static_cast<size_t>(index)], index, flush)) {
                    return false;
                }
            }
            return true;
        }
    }

    template <size_t Block, int First, int... Offsets>
    ONNXLITE_ALWAYS_INLINE bool run_unrolled([[maybe_unused]] DenormalMode& flush,
                                             std::integer_sequence<int, Offsets...>) {
        return (run_step<Block>(call_at<First + Offsets>, First + Offsets, flush) && ...);
    }

    template <size_t Block>
    ONNXLITE_ALWAYS_INLINE bool run_step(const StaticCall& call, int index, DenormalMode& flush) {
        const RunContext context({data_.data(), layouts.data(), operands.data() + call.first_operand, call.inputs,
                                  call.outputs, call.scratch, index, this});
        flush.set(call.flushes_denormals ? Denormals::Flushed : Denormals::AsTheCallerSet);
        const bool succeeded = call.run(call.params, context);
        // The next step may use the same bytes for another type, so accesses must not move across.
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if constexpr (can_fail(Block)) {
            return succeeded || blame_step(steps[static_cast<size_t>(index)].label);
        } else {
            return true;
        }
    }

    ONNXLITE_COLD bool blame_step(TextRange label) {
        const Error cause = *error;
        return fail(*error, cause.code(), std::string_view(text.data() + label.begin, label.size), ": ",
                    cause.message());
    }

    bool resize_output(const RunContext& context, int index, const Shape& shape) override {
        if constexpr (can_fail(Graph::main) || can_fail(Graph::prologue)) {
            const Shape& planned = context.output_layout(index).shape;
            return planned == shape ||
                   context.fail("an output has the shape ", shape, " where ", planned, " was expected");
        } else {
            return true;
        }
    }

    /// Never called: the compiler refuses operators that need it.
    std::byte* keep(size_t) override { return nullptr; }

    SubgraphRunner& subgraph(const RunContext& context, int index) override {
        if constexpr (subgraph_count > 0) {
            const StepFrame& frame = frame_of(context);
            const auto step = static_cast<size_t>(frame.step);
            const auto block = static_cast<size_t>(steps[step].first_subgraph) + static_cast<size_t>(index);
            const size_t end =
                step + 1 < steps.size() ? static_cast<size_t>(steps[step + 1].first_subgraph) : blocks.size();
            if (index < 0 || block >= end) {
                return AbsentSubgraph::report(error);
            }
            Runner& runner = runners_[block - (Graph::prologue + 1)];
            runner.machine = this;
            runner.block = &blocks[block];
            runner.body = body_of(block, std::make_index_sequence<blocks.size()>{});
            const int* captured = frame.slots + frame.inputs + frame.outputs;
            for (int i = 0; i < runner.block->captures; ++i) {
                runner.bind(runner.block->inputs + i, data(captured[operands.data()[runner.block->first_capture + i]]));
            }
            return runner;
        } else if constexpr (can_fail(Graph::main) || can_fail(Graph::prologue)) {
            return AbsentSubgraph::report(error);
        } else {
            return AbsentSubgraph::shared();  // Firmware is spared the code for messages.
        }
    }

    template <size_t... Blocks>
    static auto body_of(size_t block, std::index_sequence<Blocks...>) {
        static constexpr bool (StaticMachine::* bodies[])() = {&StaticMachine::run_body<Blocks>...};
        return bodies[block];
    }

    // One more byte, since an array cannot be empty.
    alignas(buffer_alignment) std::byte memory_[tables.storage_bytes + tables.arena_bytes + 1] = {};
    std::array<void*, tables.addresses.size()> data_ = {};
    std::array<Runner, subgraph_count> runners_ = {};
    std::conditional_t<can_fail(Graph::prologue), Result<void>, Nothing> prologue_;
    uint64_t seed_ = 0;
    std::array<void*, tables.outputs.size()> targets_ = {};  // Where the caller has bound each output.
    bool has_late_outputs_ = false;
};

}  // namespace onnxlite::detail
