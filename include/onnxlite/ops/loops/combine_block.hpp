// The arguments of an element-wise function of two or three arrays, any of which may repeat along rows or columns.
#pragma once

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

/// Those up to PRelu are the arithmetic that is worth fusing.
enum class BinaryOp : uint8_t {
    Add,
    Sub,
    Mul,
    Div,
    Min,  ///< Min and Max keep NaN.
    Max,
    PRelu,
    Pow,
    Mod,  ///< With the sign of the divisor.
    Fmod,
    Equal,
    Less,
    LessOrEqual,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
};

/// One input of a block. Strides count elements.
struct BlockOperand {
    const void* data;
    int64_t row_stride;
    int64_t step;  ///< From column to column: 1, or 0 for an element that repeats.
};

/// The output is dense, and may be an input that is dense too.
struct CombineBlock {
    BlockOperand in[3];
    void* out;
    int64_t rows;
    int64_t columns;
};

}  // namespace onnxlite::detail
