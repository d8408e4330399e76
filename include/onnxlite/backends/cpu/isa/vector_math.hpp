// Transcendental functions on vectors. vector_math.inl states the error bound of each.
#pragma once

#include <limits>

#include "onnxlite/backends/cpu/isa/avx512_math.hpp"
#include "onnxlite/backends/cpu/isa/vector.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/isa/vector_math.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
