// The code behind count_workload: adds up what the steps of a plan say of their work.
#pragma once

#include <algorithm>

#include "onnxlite/graph/import.hpp"
#include "onnxlite/ops/api/registry.hpp"
#include "onnxlite/passes/pipeline.hpp"
#include "onnxlite/plan/planner.hpp"
#include "onnxlite/tools/image_conversion.hpp"
#include "onnxlite/tools/workload.hpp"

namespace onnxlite::detail {

inline bool set_workload_shape(Value& input, std::span<const NamedShape> shapes, Error& error) {
    TensorInfo& info = input.info;
    const auto given = std::ranges::find(shapes, input.name, &NamedShape::name);
    if (given == shapes.end()) {
        for (Dim& dim : info.dims) {
            dim = dim.is_known() ? dim : Dim(1);
        }
        return true;
    }
    bool fits = given->shape.is_valid() && (!info.ranked || info.rank() == given->shape.rank());
    for (int axis = 0; fits && axis < info.rank(); ++axis) {
        fits = !differ(info.dims[axis], Dim(given->shape[axis]));
    }
    if (!fits) {
        return fail(error, ErrorCode::InvalidInput, "the input ", Quoted{input.name}, " cannot have the shape ",
                    given->shape, "; expected ", info.dims);
    }
    info.set_shape(given->shape);
    return true;
}

inline bool plan_workload(Graph& graph, Workload& workload, Error& error) {
    Planner planner(graph, 1, {}, error);
    Plan plan;
    planner.infos().forget();
    if (!planner.plan_block(Graph::main, plan)) {
        return false;
    }
    for (const Step& step : plan.steps) {
        const bool is_uncounted = step.request.is_deferred || !graph.nodes[step.node].subgraphs.empty();
        workload.multiply_adds += step.request.multiply_adds;
        workload.is_complete = workload.is_complete && !is_uncounted;
    }
    return true;
}

ONNXLITE_ONCE Result<Workload> count_workload_with(AddOperators add_operators, const Model& model,
                                                   std::span<const NamedShape> shapes) {
    ExternalFiles files = external_files_of(model);
    const ExternalReader external = files.reader();
    OpRegistry registry;
    add_operators(registry);
    Error error;
    Graph graph;
    Workload workload;
    bool ok = import_model(model, {}, graph, error);
    for (const ValueId id : graph.blocks[Graph::main].inputs) {
        ok = ok && set_workload_shape(graph.values[id], shapes, error);
    }
    ok = ok && run_passes(graph, registry, {.optimize = false}, external, error);
    ok = ok && plan_workload(graph, workload, error);
    return ok ? Result<Workload>(workload) : error;
}

}  // namespace onnxlite::detail
