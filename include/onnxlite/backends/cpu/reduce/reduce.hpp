// Folds floats along rows or down columns. Long sums are taken in blocks, which keeps their rounding error small.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"

namespace onnxlite::detail {

/// Those up to Min have vector kernels.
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

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/reduce/reduce.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
