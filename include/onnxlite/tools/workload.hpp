// How much arithmetic one run of a model takes.
#pragma once

#include "onnxlite/exec/executor.hpp"

namespace onnxlite {

struct NamedShape {
    std::string_view name;
    Shape shape;
};

struct Workload {
    double multiply_adds = 0;
    bool is_complete = true;  ///< False if subgraphs, or steps whose shapes depend on data, were left out.
};

namespace detail {

ONNXLITE_ONCE Result<Workload> count_workload_with(AddOperators add_operators, const Model& model,
                                                   std::span<const NamedShape> shapes);

}  // namespace detail

/// Plans the graph as it is written, and runs nothing. A free dimension that `shapes` does not give is 1.
/// It is a template only so that a program that never calls it compiles none of it.
template <class Ops = detail::DefaultOps>
Result<Workload> count_workload(const Model& model, std::span<const NamedShape> shapes = {}) {
    return detail::count_workload_with(detail::Operators<Ops>::add_definitions, model, shapes);
}

}  // namespace onnxlite
