// Shares element-wise work among threads, at next to no cost for a small tensor.
#pragma once

#include <algorithm>

#include "onnxlite/ops/api/run_context.hpp"

namespace onnxlite::detail {

/// Calls `body(begin, end, worker)` on ranges of elements that start on cache lines. `cost` is that of one element,
/// in multiply-adds.
template <class Body>
ONNXLITE_ALWAYS_INLINE void for_element_ranges(const RunContext& context, int64_t count, int64_t cost,
                                               const Body& body) {
    constexpr int64_t piece = 64;
    constexpr int64_t least_to_share = int64_t{1} << 17;
    if (!ONNXLITE_HAS_OS || context.workers().count == 1 || count * cost < least_to_share) {
        body(int64_t{0}, count, 0);
        return;
    }
    context.workers().for_ranges(divide_up(count, piece), piece * cost, [&](int64_t begin, int64_t end, int worker) {
        body(begin * piece, std::min(end * piece, count), worker);
    });
}

}  // namespace onnxlite::detail
