// Blends adjacent lines of floats into one, for Resize.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"
#include "onnxlite/ops/loops/resample.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/movement/resample.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
