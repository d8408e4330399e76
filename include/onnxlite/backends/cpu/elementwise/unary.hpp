// Element-wise functions of floats that are compiled one by one. The rest are steps of an epilogue.
#pragma once

#include <cmath>

#include "onnxlite/backends/cpu/elementwise/epilogue.hpp"
#include "onnxlite/backends/cpu/isa/trigonometry.hpp"

namespace onnxlite::detail {

enum class UnaryOp : uint8_t {
    Clamp,  ///< An epilogue has this too, but a model with no other activation should not pay for all of them.
    Floor,
    Ceil,
    Round,
    Softsign,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Asinh,
    Acosh,
    Atanh,
    Expm1,
    Log1p,
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/elementwise/unary.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
