// The one header that an operator needs. docs/architecture.md describes the parts of an operator.
#pragma once

#include "onnxlite/ops/api/fixed_operands.hpp"
#include "onnxlite/ops/api/infer_context.hpp"
#include "onnxlite/ops/api/plan_context.hpp"
#include "onnxlite/ops/api/rewriter.hpp"
#include "onnxlite/ops/api/run_context.hpp"

// The operators of ONNX are written with the library's internals, which `ops` must not pass on to its users.
namespace onnxlite::detail::builtin {}

namespace onnxlite::ops {

using namespace detail::builtin;

}  // namespace onnxlite::ops
