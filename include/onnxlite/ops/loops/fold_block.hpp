// The arguments of a fold along rows or down columns.
#pragma once

#include <limits>

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

enum class FoldOp : uint8_t {
    Sum,
    SumSquare,
    Max,  ///< Max and Min keep NaN.
    Min,
    Prod,
    LogSumExp,
};

/// What folds the results of `op` further.
constexpr FoldOp outer_fold(FoldOp op) {
    return op == FoldOp::SumSquare ? FoldOp::Sum : op;
}

/// The result for no elements.
template <class T>
constexpr T empty_fold(FoldOp op) {
    using Limits = std::numeric_limits<T>;
    if (op == FoldOp::Max || op == FoldOp::LogSumExp) {
        return Limits::has_infinity ? static_cast<T>(-Limits::infinity()) : Limits::lowest();
    }
    if (op == FoldOp::Min) {
        return Limits::has_infinity ? Limits::infinity() : Limits::max();
    }
    return op == FoldOp::Prod ? 1 : 0;
}

/// Each of the `results` folds `length` elements that lie `stride` apart. With a stride of 1 the results' rows follow
/// one another; otherwise their columns lie side by side.
struct FoldBlock {
    const void* in;
    void* out;
    int64_t results;
    int64_t length;
    int64_t stride;
};

}  // namespace onnxlite::detail
