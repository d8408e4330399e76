// All that the device can run. Each folder of kernels has one entry.
#pragma once

#include "onnxlite/backends/vulkan/attention/operators.hpp"
#include "onnxlite/backends/vulkan/elementwise/activations.hpp"
#include "onnxlite/backends/vulkan/layers/subject.hpp"

namespace onnxlite::detail::gpu {

inline constexpr Subject subjects[] = {
    {.operators = activation_operators},
    {.operators = attention_operators},
    layers,
};

}  // namespace onnxlite::detail::gpu
