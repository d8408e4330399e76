// The operators of a program that compiles the library once, in the file that defines ONNXLITE_IMPLEMENTATION.
#pragma once

#include "onnxlite/exec/operator_sets.hpp"

// An `OpSet` of built-in operators, which is then all that `Executor<>` runs.
#ifndef ONNXLITE_OPERATORS
#define ONNXLITE_OPERATORS AllOps
#endif

namespace onnxlite::detail {

void add_compiled_families(OpRegistry& registry) {
    Operators<ONNXLITE_OPERATORS>::add_runnable(registry);
}

}  // namespace onnxlite::detail
