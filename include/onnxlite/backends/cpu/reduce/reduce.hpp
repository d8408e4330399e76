// Folds floats along rows or down columns. Long sums are taken in blocks, which keeps their rounding error small.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"
#include "onnxlite/ops/loops/fold_runs.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/reduce/reduce.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
