// The pools of the device, and Resize.
#pragma once

#include "onnxlite/backends/vulkan/image/pools.hpp"
#include "onnxlite/backends/vulkan/image/resize.hpp"

namespace onnxlite::detail::gpu {

inline constexpr DeviceOperator image_operators[] = {
    {"onnxlite.ChannelsLastPool", plan_channels_last_pool, objection_to_pool},
    {"onnxlite.PlanarPool", plan_planar_pool, objection_to_pool},
    {"AveragePool", plan_average_pool, objection_to_pool},
    {"MaxPool", plan_max_pool, objection_to_pool},
    {"onnxlite.ChannelsLastGlobalPool", plan_channels_last_global_pool},
    {"GlobalAveragePool", plan_global_pool<false>, needs_floats},
    {"GlobalMaxPool", plan_global_pool<true>, needs_floats},
    {"Resize", with_host_params<ops::Resize, plan_resize>, objection_to_resize, 0b1110, run_resize},
};

}  // namespace onnxlite::detail::gpu
