// The base of operators whose output is their first input under another shape.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// With `reshapes` in the schema, the planner only keeps the step where the output cannot share the input's memory.
struct SameBytes {
    struct Params {};

    template <class = void>
    static void run(const Params&, const RunContext& context) {
        copy_bytes(context.output(), context.input(), context.input_view().size_bytes());
    }

    /// Passes on the elements that inference knows. Call it once the output has its shape.
    ONNXLITE_COLD static constexpr bool keep_values(InferContext& context) {
        TensorInfo& output = context.output();
        if (context.input().has_values && output.carry_values() && output.count() == context.input().count()) {
            output.values = context.input().values;
        }
        return true;
    }
};

}  // namespace onnxlite::detail
