// What a user tells the Vulkan back end, and what it tells about a device.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string>

#include "onnxlite/core/config.hpp"

namespace onnxlite::vulkan {

/// From the most to the least wanted.
enum class DeviceKind : uint8_t {
    Discrete,
    Integrated,
    Virtual,
    Other,
    Software,  ///< The driver computes on the CPU, far more slowly than onnxlite's own kernels.
};

constexpr const char* name_of(DeviceKind kind) {
    constexpr const char* names[] = {"discrete", "integrated", "virtual", "other", "software"};
    return names[static_cast<int>(kind)];
}

struct DeviceInfo {
    int index = 0;  ///< For `open_device`.
    std::string name;
    DeviceKind kind = DeviceKind::Other;
    std::string vulkan_version;
    uint64_t memory_bytes = 0;
    uint64_t largest_tensor_bytes = 0;
    bool has_float16 = false;  ///< It can compute in float16, for `Precision::Half`.
    std::string obstacle;      ///< Empty, unless onnxlite cannot use the device.
};

struct Settings {
    /// An existing folder for compiled pipelines, which makes later starts quicker. Empty for none.
    std::string cache_folder = {};

    /// The most memory that all executors on the device may take there together, or 0 for all that it has.
    uint64_t max_memory_bytes = 0;

    /// The `vkGetInstanceProcAddr` of a loader or a driver of your own, in place of the system's.
    PFN_vkGetInstanceProcAddr loader = nullptr;
};

}  // namespace onnxlite::vulkan
