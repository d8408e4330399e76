// Divides a block's steps into stretches, each of which the machine runs in one way.
#pragma once

#include <atomic>

#include "onnxlite/exec/static/compile.hpp"

namespace onnxlite::detail {

/// The next step may use the same bytes for another type, so accesses must not move across.
ONNXLITE_ALWAYS_INLINE void end_step() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
}

template <class Compiler>
constexpr bool block_can_fail(size_t block) {
    const auto& tables = static_image<Compiler>.tables;
    for (int index = tables.blocks[block].first_step; index < tables.blocks[block].end_step; ++index) {
        if (tables.steps.data()[index].label.size > 0) {
            return true;
        }
    }
    return false;
}

struct Stretch {
    enum class Kind : uint8_t {
        Fixed,     ///< Calls of `run_fixed`, under one choice of the instruction set.
        Unrolled,  ///< Direct calls of `run`, so that kernels shed the code that their parameters rule out.
        Looped,    ///< Calls of `run` from a table. Many are quicker so, since the code stays in the cache.
    };

    Kind kind = Kind::Fixed;
    int first = 0;
    int end = 0;
    bool flushes_denormals = false;  ///< Any of its steps.
};

/// Calls `visit(stretch)` for each, in order.
constexpr void for_each_stretch(const StaticStep* steps, const StaticBlock& block, bool may_unroll, const auto& visit) {
    constexpr int most_unrolled_steps = 16;
    int plain_steps = 0;
    for (int index = block.first_step; index < block.end_step; ++index) {
        plain_steps += steps[index].is_fixed ? 0 : 1;
    }
    const auto plain =
        may_unroll && plain_steps <= most_unrolled_steps ? Stretch::Kind::Unrolled : Stretch::Kind::Looped;
    for (int index = block.first_step; index < block.end_step;) {
        const bool is_fixed = steps[index].is_fixed;
        Stretch stretch{is_fixed ? Stretch::Kind::Fixed : plain, index};
        for (; index < block.end_step && steps[index].is_fixed == is_fixed; ++index) {
            stretch.flushes_denormals = stretch.flushes_denormals || steps[index].flushes_denormals;
        }
        stretch.end = index;
        visit(stretch);
    }
}

template <class Compiler, size_t Block>
inline constexpr auto stretches_of = [] {
    constexpr auto for_each = [](const auto& visit) {
        const auto& tables = static_image<Compiler>.tables;
        for_each_stretch(tables.steps.data(), tables.blocks[Block], Block != Graph::prologue, visit);
    };
    constexpr size_t count = [&] {
        size_t found = 0;
        for_each([&](const Stretch&) { ++found; });
        return found;
    }();
    std::array<Stretch, count> list = {};
    size_t next = 0;
    for_each([&](const Stretch& stretch) { list.data()[next++] = stretch; });
    return list;
}();

}  // namespace onnxlite::detail
