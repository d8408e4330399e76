// Turns constant indices into runs of consecutive places: see index_runs.hpp.
#pragma once

#include "onnxlite/backends/cpu/movement/index_runs.hpp"
#include "onnxlite/ops/shared/given_numbers.hpp"

namespace onnxlite::detail {

/// `unit` is the elements that one of `count` indices stands for. Long ones are copied at full speed as they are.
constexpr bool suits_index_runs(const Rewriter& rewriter, Dim count, Dim unit) {
    constexpr int64_t fewest = 32;
    constexpr int64_t longest = 8;
    // In a subgraph the indices would be checked, and so turned into runs, on every call.
    return rewriter.node().block == Graph::main && count.is_known() && count.value() >= fewest && unit.is_known() &&
           unit.value() <= longest;
}

/// Known indices may be seen to form runs that are too short to pay, or one run, which Gather copies as such.
constexpr bool has_idle_runs(const TensorInfo& indices) {
    size_t runs = 1;
    for (size_t i = 1; i < indices.values.size(); ++i) {
        runs += indices.values[i] == indices.values[i - 1] + 1 ? 0U : 1U;
    }
    return indices.has_values && (runs == 1 || 4 * runs > indices.values.size());
}

ONNXLITE_COLD constexpr bool gather_constant_indices(Rewriter& rewriter) {
    if (!rewriter.node().is("Gather") || !rewriter.is_constant(rewriter.in(1)) || !rewriter.input().ranked) {
        return false;
    }
    const TensorInfo& data = rewriter.input();
    const int axis = accepted_axis(rewriter.attributes(), data.rank());
    if (!data.dims[axis].is_known() || !suits_index_runs(rewriter, rewriter.input(1).count(), data.count(axis + 1)) ||
        has_idle_runs(rewriter.input(1)) || !rewriter.has("onnxlite.GatherRuns")) {
        return false;
    }
    const ValueId runs = rewriter.add<FindIndexRuns>({rewriter.in(1)}, {Shape{data.dims[axis].value()}});
    return rewriter.replace(rewriter.out(),
                            rewriter.add<GatherRuns>({rewriter.in(), runs}, {axis, rewriter.input(1).shape()}));
}

ONNXLITE_COLD constexpr bool scatter_constant_indices(Rewriter& rewriter) {
    if (!rewriter.node().is("ScatterND") || !rewriter.is_constant(rewriter.in(1)) || !rewriter.input().is_concrete() ||
        !rewriter.input(2).is_concrete() || rewriter.attributes().text("reduction", "none") != "none") {
        return false;
    }
    const TensorInfo& indices = rewriter.input(1);
    const auto depth = static_cast<int>(indices.dims.back().value());
    const Dim unit = rewriter.input().count(depth);
    if (depth == 0 || !suits_index_runs(rewriter, indices.count() / depth, unit) ||
        !rewriter.has("onnxlite.ScatterRuns")) {
        return false;
    }
    Shape sizes = rewriter.input().shape();
    sizes.resize(depth);
    const int64_t bytes = unit.value() * static_cast<int64_t>(element_size(rewriter.input().type));
    const ValueId runs = rewriter.add<FindIndexRuns>({rewriter.in(1)}, {sizes});
    return rewriter.replace(rewriter.out(), rewriter.add<ScatterRuns>({rewriter.in(), runs, rewriter.in(2)}, {bytes}));
}

}  // namespace onnxlite::detail
