// Ties each step of a compiled model to its kernel and its parameters. No other kernel is instantiated.
#pragma once

#include "onnxlite/exec/static/compile.hpp"

namespace onnxlite::detail {

struct StaticCall {
    RunFunction run = nullptr;
    const void* params = nullptr;
    int first_operand = 0;
    int inputs = 0;
    int outputs = 0;
    int scratch = 0;
    bool flushes_denormals = false;
};

template <class Compiler>
class StaticCalls {
    static constexpr const auto& steps = static_image<Compiler>.tables.steps;

    using Calls = std::array<StaticCall, steps.size()>;

    template <size_t Op>
    static constexpr auto params = static_cast<const StaticParams<Compiler, Op>&>(static_image<Compiler>).of_steps;

    static constexpr bool is_step_of(const StaticStep& step, size_t op, size_t kernel) {
        return static_cast<size_t>(step.op) == op && static_cast<size_t>(step.kernel) == kernel;
    }

    static constexpr bool is_used(size_t op, size_t kernel) {
        for (const StaticStep& step : steps) {
            if (is_step_of(step, op, kernel)) {
                return true;
            }
        }
        return false;
    }

    template <size_t Op, size_t Kernel>
    static constexpr void add_kernel([[maybe_unused]] Calls& calls) {
        if constexpr (is_used(Op, Kernel)) {
            using Operator = typename Compiler::template Operator<Op>;
            StaticCall* call = calls.data();
            for (const StaticStep& step : steps) {
                if (is_step_of(step, Op, Kernel)) {
                    *call = {&run_kernel<Operator, TypeAt<Kernel, KernelsOf<Operator>>>,
                             &params<Op>[static_cast<size_t>(step.ordinal)],
                             step.first_operand,
                             step.inputs,
                             step.outputs,
                             step.scratch,
                             step.flushes_denormals};
                }
                ++call;
            }
        }
    }

    template <size_t Op, size_t... Kernels>
    static constexpr void add_kernels(Calls& calls, std::index_sequence<Kernels...>) {
        (add_kernel<Op, Kernels>(calls), ...);
    }

    template <size_t Op>
    static constexpr void add_operator(Calls& calls) {
        add_kernels<Op>(calls, std::make_index_sequence<Compiler::Definitions::items[Op]->kernel_types.size()>{});
    }

    template <size_t... Used>
    static constexpr Calls make(std::index_sequence<Used...>) {
        Calls calls = {};
        (add_operator<static_sizes<Compiler>.used_ops[Used]>(calls), ...);
        return calls;
    }

public:
    static constexpr Calls make() { return make(std::make_index_sequence<static_sizes<Compiler>.used_op_count>{}); }
};

}  // namespace onnxlite::detail
