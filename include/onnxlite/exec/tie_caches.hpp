// Tells the passes of Options::state.
#pragma once

#include "onnxlite/exec/options.hpp"
#include "onnxlite/graph/graph.hpp"

namespace onnxlite::detail {

/// Gives the graph a tie for each state. Names that it lacks are reported when the state starts.
ONNXLITE_LAZY ONNXLITE_COLD void tie_caches(Graph& graph, const Options& options) {
    for (const State& state : options.state) {
        const Vector<ValueId>& inputs = graph.blocks[Graph::main].inputs;
        const auto* input = std::find_if(inputs.begin(), inputs.end(),
                                         [&](ValueId id) { return graph.values[id].name == state.input; });
        const auto* output = std::find(graph.output_names.begin(), graph.output_names.end(), state.output);
        graph.caches.push_back({});
        if (input == inputs.end() || output == graph.output_names.end()) {
            continue;
        }
        const auto overlaps = [&](const State& other) {
            return other.input == state.input || other.output == state.output;
        };
        const TensorInfo& info = graph.values[*input].info;
        // Ranges promise that no run allocates, and pages come as a cache grows.
        const bool may_be_paged = options.optimize && options.ranges.empty() && info.rank() == 4 &&
                                  (info.type == DataType::Float || info.type == DataType::Float16) &&
                                  std::count_if(options.state.begin(), options.state.end(), overlaps) == 1;
        graph.caches.back() = {*input, static_cast<int>(output - graph.output_names.begin()), may_be_paged};
        graph.ties.push_back({graph.caches.back().output, static_cast<int>(input - inputs.begin())});
    }
}

}  // namespace onnxlite::detail
