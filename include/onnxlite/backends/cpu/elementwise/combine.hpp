// Element-wise functions of two arrays, either of which may repeat along rows or columns.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"
#include "onnxlite/ops/loops/combine_block.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/elementwise/combine.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
