// What the kernels of this back end share: the sizes up to which they serve, and how they fit vectors to a layer.
#pragma once

#include "onnxlite/backends/cpu/isa/vector_math.hpp"
#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// Beyond these many weights, the general kernels are as fast or faster; docs/performance.md has the measurements. They
/// cost more to start, which counts most where a layer has one row or time step.
constexpr int64_t most_fixed_weights(Dim rows) {
    return rows == 1 ? 65536 : 8192;
}

/// Each new size of layer is one more kernel to compile for each instruction set. That does not pay in a graph with
/// very many, nor beside a layer so large that it takes most of the time.
ONNXLITE_COLD constexpr bool has_few_small_layers(const Graph& graph) {
    constexpr int most_nodes = 512;
    InlineVector<int64_t, 16> sizes;
    int nodes = 0;
    for (NodeId id = 0; id < graph.nodes.size() && nodes <= most_nodes; ++id) {
        const Node& node = graph.nodes[id];
        nodes += node.is_dead ? 0 : 1;
        if (node.is_dead || node.op == nullptr || node.op->schema->family != OpFamily::Layer) {
            continue;
        }
        int64_t weights = 0;
        for (const ValueId input : node.inputs) {
            const Value* value = input == none ? nullptr : &graph.values[graph.resolve(input)];
            if (value != nullptr && value->is_constant && value->info.is_concrete() && value->info.rank() > 1) {
                weights = std::max(weights, value->info.count().value());
            }
        }
        if (weights > most_fixed_weights(1)) {
            return false;
        }
        if (std::find(sizes.begin(), sizes.end(), weights) == sizes.end()) {
            sizes.push_back(weights);
        }
    }
    return nodes <= most_nodes && !sizes.overflowed();
}

constexpr bool is_small_graph(const Rewriter& rewriter) {
    Graph& graph = rewriter.graph();
    if (graph.backend_note == none) {
        graph.backend_note = has_few_small_layers(graph) ? 1 : 0;
    }
    return graph.backend_note == 1;
}

/// The floats that packed weights take for a row of `count`, so that no vector straddles two cache lines.
constexpr int64_t padded_width(int64_t count) {
    return round_up(count, count <= max_lanes / 2 ? max_lanes / 2 : max_lanes);
}

/// The tag for rows of `Width` floats. Vectors that they would leave half empty are no faster than narrower ones, need
/// masks, and are one more kernel to compile.
template <int64_t Width, class Tag>
constexpr auto tag_for_width(Tag tag) {
#if ONNXLITE_HAS_AVX2 && ONNXLITE_HAS_AVX512
    if constexpr (Tag::isa == Isa::Avx512 && Width > 0 && Width <= isa_avx2::lanes) {
        return isa_avx2::Tag{};
    } else
#endif
    {
        return tag;
    }
}

}  // namespace onnxlite::detail
