// Circular and hyperbolic functions on vectors, and their inverses. trigonometry.inl states their error bounds.
#pragma once

#include <cmath>

#include "onnxlite/backends/cpu/isa/vector_math.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/isa/trigonometry.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
