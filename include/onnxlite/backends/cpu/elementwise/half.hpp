// Conversions between float and the 16-bit floats, rounding to nearest even. Inputs may lie at any byte address.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/elementwise/half.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
