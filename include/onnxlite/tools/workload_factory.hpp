// Compiles the operators' definitions, without their kernels, into count_workload.
#pragma once

#include "onnxlite/ops/all.hpp"
#include "onnxlite/tools/workload_planner.hpp"

namespace onnxlite::detail {

template <class... Ops>
void add_definitions_alone(OpRegistry& registry, OpSet<Ops...>) {
    const OpDefinition* const definitions[] = {&definition_of<Ops>...};
    for (const OpDefinition* definition : definitions) {
        registry.add({definition});
    }
}

template <class Ops>
struct WorkloadCounter {
    static Result<Workload> count(const Model& model, std::span<const NamedShape> shapes) {
        using Set = std::conditional_t<std::is_same_v<Ops, DefaultOps>, AllOps, OpSet<AllOps, Ops>>;
        OpRegistry registry;
        add_definitions_alone(registry, FlatSet<Set>{});
        return count_workload_with(registry, model, shapes);
    }
};

}  // namespace onnxlite::detail
