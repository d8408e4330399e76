// The three transforms of Winograd's F(4x4, 3x3), on one vector of channels.
#pragma once

#include "onnxlite/kernels/vector.hpp"

#define ONNXLITE_KERNEL_FILE "onnxlite/kernels/winograd_transforms.inl"
#include "onnxlite/kernels/for_each_isa.inl"
