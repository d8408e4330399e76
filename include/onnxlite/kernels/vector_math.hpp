// Transcendental functions on vectors. vector_math.inl states the error bound of each.
#pragma once

#include <limits>

#include "onnxlite/kernels/vector.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/kernels/vector_math.inl"
#include "onnxlite/kernels/for_each_isa.inl"
