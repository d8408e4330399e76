// Runs a compiled model. A step with `run_fixed` is a direct call, with its parameters as a template argument and its
// operands at constant offsets. Any other gets a RunContext, as in an Executor.
#pragma once

#include "onnxlite/exec/static/histories.hpp"
#include "onnxlite/exec/static/plain_steps.hpp"
#include "onnxlite/exec/static/refused.hpp"

namespace onnxlite::detail {

template <class Compiler>
class StaticMachine {
public:
    static constexpr const auto& tables = static_image<Compiler>.tables;

    StaticMemory<Compiler> memory;
    StaticHistories<Compiler> histories;
    Isa isa;

    explicit StaticMachine(Isa chosen) : isa(chosen), plain_(*this, chosen) {
        memory.copy_weights(false);
        prepare();
    }

    /// Computes what follows from the weights.
    IgnorableResult prepare() {
        Result<void> prepared = run_block<Graph::prologue>();
        memory.copy_weights(true);
        if constexpr (block_can_fail<Compiler>(Graph::prologue)) {
            prologue_ = prepared;
        }
        return {prepared};
    }

    /// A stream fills `frames` of its time axis, from 1 to `tables.max_frames`.
    Result<void> run(size_t frames = tables.max_frames) {
        if constexpr (tables.max_frames > 1) {
            frames_ = static_cast<uint32_t>(frames);
            if constexpr (has_plain_steps) {
                plain_.frames = {frames, tables.max_frames};
            }
        }
        if constexpr (block_can_fail<Compiler>(Graph::prologue)) {
            if (!prologue_) {
                return prologue_;
            }
        }
        histories.before_run(memory);
        return run_block<Graph::main>();
    }

    void reset() {
        clear_states(Moves{});
        histories.reset(memory);
    }

private:
    friend PlainSteps<Compiler, StaticMachine>;

    using Moves = std::make_index_sequence<tables.moves.size()>;

    template <size_t Op, size_t Ordinal>
    static constexpr auto params_at = params_of<Op>(static_image<Compiler>)[Ordinal];

    struct Nothing {
        explicit Nothing(const auto&... /*unused*/) {}
    };

    static constexpr bool has_plain_steps = [] {
        bool any = false;
        for (const StaticStep& step : tables.steps) {
            any = any || !step.is_fixed;
        }
        return any;
    }();

    template <size_t Block>
    Result<void> run_block() {
        if constexpr (block_can_fail<Compiler>(Block)) {
            Error fault;
            plain_.error = &fault;
            const bool succeeded = run_outermost<Block>();
            plain_.error = nullptr;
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
            make_moves(Moves{});
            histories.after_run(memory, frames());
            memory.deliver_outputs();
        }
        return true;
    }

    ONNXLITE_ALWAYS_INLINE size_t frames() const { return tables.max_frames > 1 ? frames_ : 1; }

    template <size_t... Indices>
    ONNXLITE_ALWAYS_INLINE void make_moves(std::index_sequence<Indices...>) {
        static_cast<void>(InOrder{true, (make_move<tables.moves[Indices]>(), true)...});
    }

    template <StaticMove Move>
    ONNXLITE_ALWAYS_INLINE void make_move() {
        if constexpr (Move.bytes > 0) {
            std::memcpy(memory.template data<Move.to>(), memory.template data<Move.from>(), Move.bytes);
        }
    }

    template <size_t... Indices>
    void clear_states(std::index_sequence<Indices...>) {
        static_cast<void>(InOrder{true, (clear_state<tables.moves[Indices]>(), true)...});
    }

    template <StaticMove Move>
    void clear_state() {
        if constexpr (Move.is_state && Move.bytes > 0) {
            std::memset(memory.template data<Move.to>(), 0, Move.bytes);
        }
    }

    template <size_t Block>
    bool run_body() {
        return run_stretches<Block>(std::make_index_sequence<stretches_of<Compiler, Block>.size()>{});
    }

    template <size_t Block, size_t... Indices>
    ONNXLITE_ALWAYS_INLINE bool run_stretches(std::index_sequence<Indices...>) {
        constexpr const auto& stretches = stretches_of<Compiler, Block>;
        constexpr bool flushes = [] {
            bool any = false;
            for (const Stretch& stretch : stretches_of<Compiler, Block>) {
                any = any || stretch.flushes_denormals;
            }
            return any;
        }();
        [[maybe_unused]] std::conditional_t<flushes, DenormalMode, SameDenormalMode> mode(Denormals::AsTheCallerSet);
        bool is_well = true;
        static_cast<void>(InOrder{
            true, (is_well = is_well && run_stretch<block_can_fail<Compiler>(Block), stretches[Indices]>(mode))...});
        return is_well;
    }

    /// The mode is slow to set, so steps with `run_fixed` keep it while one of their stretch flushes.
    template <bool CanFail, Stretch Steps>
    ONNXLITE_ALWAYS_INLINE bool run_stretch(auto& mode) {
        using Offsets = std::make_integer_sequence<int, Steps.end - Steps.first>;
        if constexpr (Steps.kind == Stretch::Kind::Fixed) {
            mode.set(Steps.flushes_denormals ? Denormals::Flushed : Denormals::AsTheCallerSet);
            Compiler::Backend::with_isa(isa, [this](auto tag) { this->run_fixed<Steps.first>(tag, Offsets{}); });
            return true;
        } else if constexpr (Steps.kind == Stretch::Kind::Unrolled) {
            return plain_.template run_unrolled<CanFail, Steps.first>(mode, Offsets{});
        } else {
            return plain_.template run_looped<CanFail>(Steps.first, Steps.end, mode);
        }
    }

    template <int First, int... Offsets>
    ONNXLITE_ALWAYS_INLINE void run_fixed(auto tag, std::integer_sequence<int, Offsets...>) {
        static_cast<void>(InOrder{(run_fixed_step<First + Offsets>(
                                       tag, std::make_integer_sequence<int, tables.steps[First + Offsets].operands>{}),
                                   true)...});
    }

    template <int Index, int... Operands>
    ONNXLITE_ALWAYS_INLINE void run_fixed_step(auto tag, std::integer_sequence<int, Operands...>) {
        constexpr StaticStep step = tables.steps[Index];
        void* const data[] = {memory.template data<tables.operands[step.first_operand + Operands]>()...,
                              memory.template data<step.scratch>()};
        using Operator = typename Compiler::template Operator<step.op>;
        Operator::template run_fixed<params_at<step.op, step.ordinal>>(
            tag, FixedOperands{data, step.inputs, step.outputs, {frames(), tables.max_frames}});
        end_step();
    }

    std::conditional_t<has_plain_steps, PlainSteps<Compiler, StaticMachine>, Nothing> plain_;
    std::conditional_t<block_can_fail<Compiler>(Graph::prologue), Result<void>, Nothing> prologue_{};
    uint32_t frames_ = 1;
};

}  // namespace onnxlite::detail
