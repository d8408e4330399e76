// CustomOperator: an operator that is handed to an Executor at run time.
#pragma once

#include <functional>

#include "onnxlite/ops/api/infer_context.hpp"
#include "onnxlite/ops/api/run_context.hpp"

namespace onnxlite {

/// The parts of an operator type, as callables. One with the name of a built-in operator replaces it.
struct CustomOperator {
    /// Without `inputs` or `outputs`, any number of any type are accepted. The executor copies the texts.
    Schema schema = {};

    /// Gives each output its type and shape. Sizes can be unknown at load; it is called again once they are known.
    std::function<bool(InferContext& context)> infer = {};

    /// Fills the outputs and returns true, or returns `context.fail(...)`.
    std::function<bool(const RunContext& context, const Attributes& attributes)> run = {};
};

}  // namespace onnxlite
