// From an imported graph to one that can be planned. Both executors run this.
#pragma once

#include "onnxlite/graph/sort.hpp"
#include "onnxlite/passes/bind.hpp"
#include "onnxlite/passes/cache_ties.hpp"
#include "onnxlite/passes/history.hpp"
#include "onnxlite/passes/hoist_constants.hpp"
#include "onnxlite/passes/separate_outputs.hpp"
#include "onnxlite/passes/sweep.hpp"

namespace onnxlite::detail {

/// Checks the graph, and gives every value its type and its shape as far as that is known.
constexpr bool check_and_lower(Sweeper& sweeper, const ExternalReader& external, Error& error) {
    Graph& graph = sweeper.graph();
    if (!sort(graph, error)) {
        return false;
    }
    prune(graph);
    const Lowering& lowering = sweeper.lowering();
    if (!Binder(graph, lowering.registry(), external, error, lowering.options().limits).bind()) {
        return false;
    }
    if (graph.caches.empty()) {
        return sweeper.lower();
    }
    find_private_ties(graph);
    if (!sweeper.lower()) {
        return false;
    }
    find_carried_ties(graph);
    return true;
}

/// Applies the target's rules, a phase at a time.
ONNXLITE_COLD constexpr bool optimize(Sweeper& sweeper, const Target& target) {
    if (!sweeper.graph().ties.empty() && !sweeper.apply({leave_history_to_executor, read_only_taps})) {
        return false;
    }
    for (int phase = 0; phase < static_cast<int>(Phase::Count); ++phase) {
        Vector<Rule> rules;
        for (const ListedRule& listed : target.rules) {
            if (listed.phase == static_cast<Phase>(phase)) {
                rules.push_back(listed.rule);
            }
        }
        if (!rules.empty() && !sweeper.apply(rules)) {
            return false;
        }
        const bool may_page = static_cast<Phase>(phase) == Phase::RecognizeLayers && !sweeper.graph().caches.empty();
        if (may_page && target.page_caches != nullptr && !target.page_caches(sweeper.lowering())) {
            return false;
        }
    }
    return true;
}

/// All that follows the lowering.
ONNXLITE_COLD constexpr bool finish_passes(Sweeper& sweeper) {
    Graph& graph = sweeper.graph();
    const OpRegistry& registry = sweeper.lowering().registry();
    const PassOptions& options = sweeper.lowering().options();
    if (options.optimize && !optimize(sweeper, registry.target)) {
        return false;
    }
    if (registry.target.placer != nullptr && !registry.target.placer->place(sweeper)) {
        return false;
    }
    separate_outputs(graph, registry);
    if (registry.target.copies_weights) {
        ConstantHoister(graph, options.limits).hoist();
    }
    return true;
}

ONNXLITE_COLD constexpr bool run_passes(Graph& graph, const OpRegistry& registry, const PassOptions& options,
                                        const ExternalReader& external, Error& error) {
    Sweeper sweeper(graph, registry, options, error);
    return check_and_lower(sweeper, external, error) && finish_passes(sweeper);
}

}  // namespace onnxlite::detail
