// Conversions between float and the 16-bit floats, rounding to nearest even. Inputs may lie at any byte address.
#pragma once

#include "onnxlite/kernels/vector.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/kernels/half.inl"
#include "onnxlite/kernels/for_each_isa.inl"
