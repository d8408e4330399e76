// The mean and variance of a row of floats, and the scaling that follows, for all normalisations.
#pragma once

#include "onnxlite/backends/cpu/reduce/softmax.hpp"
#include "onnxlite/ops/loops/row_moments.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/reduce/normalize.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
