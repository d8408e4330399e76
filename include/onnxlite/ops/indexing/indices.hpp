// Reads and checks the indices that an operator is given at run time.
#pragma once

#include "onnxlite/ops/shared/given_indices.hpp"
#include "onnxlite/ops/shared/given_numbers.hpp"
#include "onnxlite/ops/shared/strided_move.hpp"

namespace onnxlite::detail {

/// For a context of inference or of a run.
constexpr bool check_index(const auto& context, int64_t index, int64_t size) {
    return (index >= -size && index < size) ||
           context.fail("the index ", index, " is out of range for an axis of size ", size);
}

/// Checks every index of the second input.
template <class = void>
ONNXLITE_NOINLINE bool check_indices(const RunContext& context, int64_t size) {
    const GivenIndices indices(context, 1);
    const int64_t count = context.input_layout(1).count;
    for (int64_t i = 0; i < count; ++i) {
        if (!check_index(context, indices[i], size)) {
            return false;
        }
    }
    return true;
}

}  // namespace onnxlite::detail
