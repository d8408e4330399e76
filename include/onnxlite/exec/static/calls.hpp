// Ties each step that has a plain `run` to its kernel, its parameters and its operands. No other kernel is
// instantiated, and no other step leaves anything in these tables.
#pragma once

#include "onnxlite/exec/static/computed.hpp"

namespace onnxlite::detail {

struct StaticCall {
    RunFunction run = nullptr;
    const void* params = nullptr;
    int first_operand = 0;
    int operands = 0;
    int inputs = 0;
    int outputs = 0;
    int scratch = 0;
    bool flushes_denormals = false;
};

struct StaticSubgraph {
    int first_root = 0;
    int inputs = 0;
    int first_output = 0;   ///< Among the operands.
    int first_capture = 0;  ///< Among the operands: for each capture, its position among those of the outer step.
    int captures = 0;
};

/// What a RunContext needs. Its slots are numbered anew, so that operands with equal layouts share one, unless they
/// meet in a step. Most graphs have far fewer layouts than values.
template <size_t Steps, size_t Blocks, size_t MostOperands>
struct StaticFrames {
    std::array<StaticCall, Steps> calls = {};
    std::array<StaticSubgraph, Blocks> subgraphs = {};
    std::array<int, MostOperands> slots = {};          ///< For each operand, its new slot,
    std::array<int, MostOperands> planned = {};        ///< and the one in the linker's tables.
    std::array<int, MostOperands + 1> layout_of = {};  ///< For each new slot, an old one with its layout.
    int operand_count = 0;
    int slot_count = 1;

    constexpr explicit StaticFrames(const auto& tables) {
        Vector<Bucket> buckets(std::bit_ceil(2 * MostOperands + 2));
        const auto add = [&](int slot) { return add_operand(tables.layouts.data(), slot, buckets); };
        for (size_t index = 0; index < Steps; ++index) {
            const StaticStep& step = tables.steps[index];
            if (step.is_fixed) {
                continue;
            }
            first_ = operand_count;
            for (int i = 0; i < step.operands; ++i) {
                add(tables.operands.data()[step.first_operand + i]);
            }
            const int scratch = step.scratch == 0 ? 0 : add(step.scratch);
            calls[index] = {nullptr,     nullptr,      first_,  operand_count - first_,
                            step.inputs, step.outputs, scratch, step.flushes_denormals};
        }
        for (size_t index = Graph::prologue + 1; index < Blocks; ++index) {
            const StaticBlock& block = tables.blocks[index];
            first_ = operand_count;
            for (int i = block.first_output; i < block.first_capture; ++i) {
                add(tables.operands.data()[i]);
            }
            subgraphs[index] = {block.first_root, block.inputs, first_, operand_count, block.captures};
            for (int i = 0; i < block.captures; ++i) {
                slots.data()[operand_count++] = tables.operands.data()[block.first_capture + i];
            }
        }
    }

private:
    struct Bucket {
        int slot = 0;
        int last_operand = 0;
    };

    constexpr int add_operand(const Layout* layouts, int slot, Vector<Bucket>& buckets) {
        const int operand = operand_count++;
        if (slot == 0) {
            return 0;
        }
        const Layout& layout = layouts[slot];
        const size_t mask = buckets.size() - 1;
        auto at = static_cast<size_t>(static_cast<uint64_t>(layout.count) * 0x9e3779b97f4a7c15 >> 40) & mask;
        for (; buckets[at].slot != 0; at = (at + 1) & mask) {
            const Layout& other = layouts[layout_of.data()[buckets[at].slot]];
            if (buckets[at].last_operand < first_ && other.count == layout.count && other.type == layout.type &&
                other.shape == layout.shape) {
                break;
            }
        }
        if (buckets[at].slot == 0) {
            layout_of.data()[slot_count] = slot;
            buckets[at].slot = slot_count++;
        }
        buckets[at].last_operand = operand;
        planned.data()[operand] = slot;
        return slots.data()[operand] = buckets[at].slot;
    }

    int first_ = 0;  // The first operand of the step that is being added.
};

/// Each table is a constant of its own, so that the program holds only those that it reads.
template <class Compiler>
class StaticCalls {
    static constexpr const auto& tables = static_image<Compiler>.tables;
    static constexpr StaticFrames<tables.steps.size(), tables.blocks.size(),
                                  tables.operands.size() + tables.steps.size()>
        frames{tables};

    using Calls = std::array<StaticCall, tables.steps.size()>;

    template <size_t Op>
    static constexpr auto params = params_of<Op>(static_image<Compiler>);

    static constexpr bool is_step_of(const StaticStep& step, size_t op, size_t kernel) {
        return static_cast<size_t>(step.op) == op && static_cast<size_t>(step.kernel) == kernel && !step.is_fixed;
    }

    static constexpr bool is_used(size_t op, size_t kernel) {
        for (const StaticStep& step : tables.steps) {
            if (is_step_of(step, op, kernel)) {
                return true;
            }
        }
        return false;
    }

    template <size_t Op, size_t Kernel>
    static constexpr void add_kernel([[maybe_unused]] Calls& list) {
        if constexpr (is_used(Op, Kernel)) {
            using Operator = typename Compiler::template Operator<Op>;
            StaticCall* call = list.data();
            for (const StaticStep& step : tables.steps) {
                if (is_step_of(step, Op, Kernel)) {
                    call->run = &run_kernel<Operator, TypeAt<Kernel, KernelsOf<Operator>>>;
                    call->params = &params<Op>[static_cast<size_t>(step.ordinal)];
                }
                ++call;
            }
        }
    }

    template <size_t Op, size_t... Kernels>
    static constexpr void add_kernels(Calls& list, std::index_sequence<Kernels...>) {
        (add_kernel<Op, Kernels>(list), ...);
    }

    template <size_t Op>
    static constexpr void add_operator(Calls& list) {
        add_kernels<Op>(list, std::make_index_sequence<Compiler::Definitions::items[Op]->kernel_types.size()>{});
    }

    template <size_t... Used>
    static constexpr Calls make_calls(std::index_sequence<Used...>) {
        Calls list = frames.calls;
        (add_operator<static_sizes<Compiler>.used_ops[Used]>(list), ...);
        return list;
    }

    template <int Count, class T>
    static constexpr std::array<T, static_cast<size_t>(Count)> gather(const T* items, const int* places) {
        std::array<T, static_cast<size_t>(Count)> list = {};
        for (int i = 0; i < Count; ++i) {
            list.data()[i] = items[places != nullptr ? places[i] : i];
        }
        return list;
    }

public:
    /// For each step, and for each block.
    static constexpr Calls calls = make_calls(std::make_index_sequence<static_sizes<Compiler>.used_op_count>{});
    static constexpr auto subgraphs = frames.subgraphs;

    /// For each operand.
    static constexpr auto slots = gather<frames.operand_count>(frames.slots.data(), nullptr);
    static constexpr auto addresses =
        point_at_computed<Compiler>(gather<frames.operand_count>(tables.addresses.data(), frames.planned.data()));

    /// For each slot.
    static constexpr auto layouts = gather<frames.slot_count>(tables.layouts.data(), frames.layout_of.data());
};

}  // namespace onnxlite::detail
