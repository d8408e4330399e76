// A rough idea of how long a step takes, by itself and when threads share it.
#pragma once

#include <algorithm>

#include "onnxlite/plan/plan.hpp"

namespace onnxlite::detail {

/// In nanoseconds of a desktop core. Only the choice of forks depends on them, so no result does.
struct StepCost {
    double alone = 0;
    double shared = 0;  ///< If all threads work on this one step.

    /// Handing out tasks and waiting for the last of them.
    static constexpr double launch = 1500;

    constexpr void add(const StepCost& other) {
        alone += other.alone;
        shared += other.shared;
    }
};

/// The slots of a step's inputs, and then those of its outputs.
constexpr std::span<const int> operands_of(const Plan& plan, const Step& step, const Node& node) {
    return {plan.operands.data() + step.first_operand, node.inputs.size() + node.outputs.size()};
}

ONNXLITE_LAZY constexpr StepCost cost_of(const Plan& plan, const Step& step, const Node& node, int threads) {
    constexpr double call = 50;
    constexpr double multiply_adds_per_ns = 60;
    constexpr double bytes_per_ns = 40;
    constexpr double bytes_between_cores_per_ns = 30;
    double read = 0;
    double written = 0;
    const std::span<const int> operands = operands_of(plan, step, node);
    for (size_t i = 0; i < operands.size(); ++i) {
        (i < node.inputs.size() ? read : written) += static_cast<double>(bytes_of(plan.layouts[operands[i]]));
    }
    // A Gather or a Slice touches no more of its input than it writes.
    read = node.op->schema->selects ? written : read;
    const double alone = call + step.request.multiply_adds / multiply_adds_per_ns + (read + written) / bytes_per_ns;
    // Part of what one core writes is read by another in the next step.
    const double shared = StepCost::launch + (alone + written / bytes_between_cores_per_ns) / threads;
    return {alone, step.request.is_serial ? alone : std::min(alone, shared)};
}

/// Whether the step touches nothing but its operands and its scratch memory. A user's operator might, and is not
/// assumed to be safe on another thread. `random` also marks the steps that write to a cache or call an observer.
ONNXLITE_LAZY constexpr bool may_run_in_branch(const Plan& plan, const Step& step, const Node& node) {
    const Schema& schema = *node.op->schema;
    if (node.kind == 0 || step.request.is_deferred || !node.subgraphs.empty() || schema.random || schema.dynamic ||
        schema.needs_heap) {
        return false;
    }
    for (const int slot : operands_of(plan, step, node)) {
        if (has_indirect_elements(plan.layouts[slot].type)) {
            return false;
        }
    }
    return true;
}

}  // namespace onnxlite::detail
