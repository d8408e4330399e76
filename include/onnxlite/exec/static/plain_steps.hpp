// Runs the steps of a compiled model that have a plain `run`, and gives them a RunContext as an Executor does.
#pragma once

#include "onnxlite/exec/static/calls.hpp"
#include "onnxlite/exec/static/stretches.hpp"
#include "onnxlite/platform/float_control.hpp"

namespace onnxlite::detail {

template <class Compiler, class Machine>
class PlainSteps final : public RunServices {
    using Calls = StaticCalls<Compiler>;

    static constexpr const auto& tables = static_image<Compiler>.tables;
    static constexpr bool has_fallible_steps =
        block_can_fail<Compiler>(Graph::main) || block_can_fail<Compiler>(Graph::prologue);

public:
    PlainSteps(Machine& machine, Isa chosen) : machine_(machine) {
        isa = chosen;
        seed = &seed_;
    }

    template <bool CanFail, int First, int... Offsets>
    ONNXLITE_ALWAYS_INLINE bool run_unrolled(auto& mode, std::integer_sequence<int, Offsets...>) {
        void* data[Calls::layouts.size()];
        return (run_step<CanFail>(call_at<First + Offsets>, First + Offsets, data, mode) && ...);
    }

    template <bool CanFail>
    ONNXLITE_NOINLINE bool run_looped(int first, int end, auto& mode) {
        void* data[Calls::layouts.size()];
        for (int index = first; index < end; ++index) {
            if (!run_step<CanFail>(Calls::calls.data()[index], index, data, mode)) {
                return false;
            }
        }
        return true;
    }

private:
    // Each is a constant of its own, so that the program holds only those that it reads.
    static constexpr auto text = tables.text;
    static constexpr auto steps = tables.steps;

    template <int Index>
    static constexpr StaticCall call_at = Calls::calls[Index];

    static constexpr size_t subgraph_count = tables.blocks.size() - (Graph::prologue + 1);

    class Runner final : public SubgraphRunner {
    public:
        Machine* machine = nullptr;
        const StaticSubgraph* block = nullptr;
        bool (Machine::*body)() = nullptr;

        void set_input(int index, const TensorView& value) override {
            if (index >= 0 && index < block->inputs) {
                machine->memory.bind_root(block->first_root + index, value.data());
            }
        }

        bool run() override { return (machine->*body)(); }

        TensorView output(int index) const override {
            const int operand = block->first_output + index;
            const Layout& layout = Calls::layouts.data()[Calls::slots.data()[operand]];
            return {layout.type, machine->memory.resolve(Calls::addresses.data()[operand]), layout.shape};
        }
    };

    ONNXLITE_NOINLINE void find_operands(int first, int count, void** data) const {
        data[0] = nullptr;
        for (int operand = first; operand < first + count; ++operand) {
            data[Calls::slots.data()[operand]] = machine_.memory.resolve(Calls::addresses.data()[operand]);
        }
    }

    template <bool CanFail>
    ONNXLITE_ALWAYS_INLINE bool run_step(const StaticCall& call, int index, void** data, auto& mode) {
        find_operands(call.first_operand, call.operands, data);
        const RunContext context({data, Calls::layouts.data(), Calls::slots.data() + call.first_operand, call.inputs,
                                  call.outputs, call.scratch, index, this});
        mode.set(call.flushes_denormals ? Denormals::Flushed : Denormals::AsTheCallerSet);
        const bool succeeded = call.run(call.params, context);
        end_step();
        if constexpr (CanFail) {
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
        if constexpr (has_fallible_steps) {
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
                step + 1 < steps.size() ? static_cast<size_t>(steps[step + 1].first_subgraph) : Calls::subgraphs.size();
            if (index < 0 || block >= end) {
                return AbsentSubgraph::report(error);
            }
            const StaticSubgraph& inner = Calls::subgraphs[block];
            Runner& runner = runners_[block - (Graph::prologue + 1)];
            runner.machine = &machine_;
            runner.block = &inner;
            runner.body = body_of(block - (Graph::prologue + 1), std::make_index_sequence<subgraph_count>{});
            const int* captured = frame.slots + frame.inputs + frame.outputs;
            for (int i = 0; i < inner.captures; ++i) {
                const int slot = captured[Calls::slots.data()[inner.first_capture + i]];
                machine_.memory.bind_root(inner.first_root + inner.inputs + i, frame.data[slot]);
            }
            return runner;
        } else if constexpr (has_fallible_steps) {
            return AbsentSubgraph::report(error);
        } else {
            return AbsentSubgraph::shared();  // Firmware is spared the code for messages.
        }
    }

    template <size_t... Subgraphs>
    static auto body_of(size_t subgraph, std::index_sequence<Subgraphs...>) {
        static constexpr bool (Machine::* bodies[])() = {
            &Machine::template run_body<Graph::prologue + 1 + Subgraphs>...};
        return bodies[subgraph];
    }

    Machine& machine_;
    std::array<Runner, subgraph_count> runners_ = {};
    uint64_t seed_ = 0;
};

}  // namespace onnxlite::detail
