// All that the device can run. Each folder of kernels has one entry.
#pragma once

#include "onnxlite/backends/vulkan/attention/operators.hpp"
#include "onnxlite/backends/vulkan/blocks/operators.hpp"
#include "onnxlite/backends/vulkan/cache/operators.hpp"
#include "onnxlite/backends/vulkan/elementwise/operators.hpp"
#include "onnxlite/backends/vulkan/image/operators.hpp"
#include "onnxlite/backends/vulkan/layers/operators.hpp"
#include "onnxlite/backends/vulkan/movement/operators.hpp"
#include "onnxlite/backends/vulkan/reduce/operators.hpp"

namespace onnxlite::detail::gpu {

inline constexpr Subject subjects[] = {
    {.operators = attention_operators},
    {layer_operators, layer_rules, layer_host_operators},
    {.operators = elementwise_operators},
    {.operators = image_operators},
    {.operators = movement_operators, .rules = movement_rules},
    {.operators = reduce_operators},
    {block_operators, block_rules, block_host_operators},
    {.operators = cache_operators},
};

}  // namespace onnxlite::detail::gpu
