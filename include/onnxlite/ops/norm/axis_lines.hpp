// The lines of a tensor along one axis.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// The tensor seen as [outer, size, inner].
struct AxisLines {
    int64_t outer = 1;
    int64_t size = 1;
    int64_t inner = 1;

    /// Calls `body(start, end)` for each line. Its elements are `inner` apart.
    template <class Body>
    void for_each(const Workers& workers, const Body& body) const {
        constexpr int64_t element_cost = 32;
        workers.for_ranges(outer * inner, size * element_cost, [&](int64_t first, int64_t last, int /*worker*/) {
            for (int64_t line = first; line < last; ++line) {
                const int64_t start = line / inner * size * inner + line % inner;
                body(start, start + size * inner);
            }
        });
    }
};

}  // namespace onnxlite::detail
