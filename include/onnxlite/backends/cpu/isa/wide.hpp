// Vectors of 64-bit numbers. They are the compiler's own, with its operators, so no instruction set needs words for
// them. With MSVC, and without vector instructions, they have one lane.
#pragma once

#include <type_traits>

#include "onnxlite/backends/cpu/isa/vector.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/isa/wide.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
