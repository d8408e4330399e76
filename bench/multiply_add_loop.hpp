// A loop that runs at the processor's peak, for each instruction set.
#pragma once

#include <benchmark/benchmark.h>

#include "onnxlite/backends/cpu/product/product_block.hpp"

#define ONNXLITE_KERNEL_FILE "../bench/multiply_add_loop.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
