// Replaces bytes by their entries in a table of 256.
#pragma once

#include "onnxlite/backends/cpu/integer/quantize.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/integer/look_up.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
