// From an imported graph to one that can be planned. Both executors run this.
#pragma once

#include "onnxlite/graph/sort.hpp"
#include "onnxlite/passes/bind.hpp"
#include "onnxlite/passes/hoist_constants.hpp"
#include "onnxlite/passes/optimize.hpp"
#include "onnxlite/passes/separate_outputs.hpp"

namespace onnxlite::detail {

/// Checks the graph, and gives every value its type and its shape as far as that is known.
constexpr bool check_and_lower(Sweeper& sweeper, const ExternalReader& external, Error& error) {
    Graph& graph = sweeper.graph();
    if (!sort(graph, error)) {
        return false;
    }
    prune(graph);
    const Lowering& lowering = sweeper.lowering();
    return Binder(graph, lowering.registry(), external, error, lowering.options().limits).bind() && sweeper.lower();
}

constexpr bool run_passes(Graph& graph, const OpRegistry& registry, const PassOptions& options,
                          const ExternalReader& external, Error& error) {
    Sweeper sweeper(graph, registry, options, error);
    if (!check_and_lower(sweeper, external, error) || (options.optimize && !optimize(sweeper))) {
        return false;
    }
    separate_outputs(graph, registry);
    if (options.prepare_weights) {
        ConstantHoister(graph, options.limits).hoist();
    }
    return true;
}

}  // namespace onnxlite::detail
