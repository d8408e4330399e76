// The operators of a program that compiles the library once, in the file that defines ONNXLITE_IMPLEMENTATION.
#pragma once

// An `OpSet` of built-in operators, which is then all that `Executor<>` runs.
#ifndef ONNXLITE_OPERATORS
#define ONNXLITE_OPERATORS AllOps
#endif

#include "onnxlite/backends/operator_sets.hpp"
#include "onnxlite/ops/ready_made_sets.hpp"

namespace onnxlite::detail {

void add_compiled_families(OpRegistry& registry) {
    Operators<ONNXLITE_OPERATORS>::add_runnable(registry);
}

}  // namespace onnxlite::detail
