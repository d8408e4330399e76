// The three transforms of Winograd's F(4x4, 3x3), on one vector of channels.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/winograd_transforms.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
