// Element-wise functions that are computed in vectors of doubles: the common activations of doubles, and Pow of floats,
// whose logarithm needs the digits.
#pragma once

#include "onnxlite/backends/cpu/isa/wide.hpp"
#include "onnxlite/ops/binary/elements.hpp"
#include "onnxlite/ops/loops/epilogue.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/elementwise/wide_functions.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
