// The one header that an operator needs. docs/architecture.md describes the parts of an operator.
#pragma once

#include "onnxlite/ops/api/infer_context.hpp"
#include "onnxlite/ops/api/plan_context.hpp"
#include "onnxlite/ops/api/rewriter.hpp"
#include "onnxlite/ops/api/run_context.hpp"

namespace onnxlite::ops {

// The built-in operators are written with the library's internals.
using namespace detail;

}  // namespace onnxlite::ops
