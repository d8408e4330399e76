// Takes a graph through the rules, the formulas and the planner of the firmware's back end at run time. A
// StaticExecutor does the same in the compiler, at seconds for each graph.
#pragma once

#include "support/models.hpp"

namespace onnxlite::test {

struct PlannedRun {
    std::vector<double> output;  ///< The first.
    Names steps;
    int64_t arena_bytes = 0;
};

/// The reference has only the rules that are good on all hardware, and the plain operators.
enum class Rules { Firmware, Reference };

PlannedRun plan_and_run(const TestGraph& graph, Rules rules);

}  // namespace onnxlite::test
