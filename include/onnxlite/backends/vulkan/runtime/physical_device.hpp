// What a device reports about itself before it is opened.
#pragma once

#include "onnxlite/backends/vulkan/facts.hpp"
#include "onnxlite/backends/vulkan/runtime/api.hpp"
#include "onnxlite/backends/vulkan/runtime/special_values.hpp"
#include "onnxlite/backends/vulkan/settings.hpp"

namespace onnxlite::detail::gpu {

inline constexpr const char* float16_extension = "VK_KHR_shader_float16_int8";

class PhysicalDevice {
public:
    PhysicalDevice(const Api& api, VkPhysicalDevice device, int index) : handle(device) {
        api.vkGetPhysicalDeviceProperties(handle, &properties);
        api.vkGetPhysicalDeviceMemoryProperties(handle, &memory);
        if (properties.apiVersion < VK_API_VERSION_1_1) {
            info.obstacle = "it has Vulkan 1.0, and 1.1 is needed";
        } else if (properties.limits.maxPerStageDescriptorStorageBuffers < max_bindings) {
            info.obstacle = "its shaders have too few storage buffers";
        } else if (!choose_family(api)) {
            info.obstacle = "it has no queue that computes";
        } else {
            read_limits();
            read_abilities(api);
        }
        describe(index);
    }

    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties = {};
    VkPhysicalDeviceMemoryProperties memory = {};
    std::vector<VkExtensionProperties> extensions;
    uint32_t family = 0;
    uint32_t timestamp_bits = 0;
    bool can_keep_special_values = false;
    Facts facts;
    vulkan::DeviceInfo info;

private:
    /// A queue that does not draw is best, since long work then does not hold up the display.
    bool choose_family(const Api& api) {
        const auto families = listed<VkQueueFamilyProperties>([&](uint32_t* count, VkQueueFamilyProperties* items) {
            api.vkGetPhysicalDeviceQueueFamilyProperties(handle, count, items);
        });
        bool is_found = false;
        for (uint32_t i = 0; i < families.size(); ++i) {
            const VkQueueFlags flags = families[i].queueFlags;
            const bool is_better = (flags & VK_QUEUE_GRAPHICS_BIT) == 0 && families[i].timestampValidBits > 0;
            if ((flags & VK_QUEUE_COMPUTE_BIT) != 0 && (!is_found || is_better)) {
                is_found = true;
                family = i;
                timestamp_bits = families[i].timestampValidBits;
            }
        }
        return is_found;
    }

    void read_limits() {
        const VkPhysicalDeviceLimits& limits = properties.limits;
        facts.max_threads = limits.maxComputeWorkGroupInvocations;
        std::copy_n(limits.maxComputeWorkGroupSize, 3, facts.max_thread_counts.begin());
        std::copy_n(limits.maxComputeWorkGroupCount, 3, facts.max_groups.begin());
        facts.shared_bytes = limits.maxComputeSharedMemorySize;

        facts.max_binding_bytes = limits.maxStorageBufferRange;
        facts.is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
        facts.is_discrete = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    }

    void read_abilities(const Api& api) {
        auto subgroups =
            blank<VkPhysicalDeviceSubgroupProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
        auto sizes =
            blank<VkPhysicalDeviceMaintenance3Properties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES);
        auto all = blank<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
        all.pNext = &subgroups;
        subgroups.pNext = &sizes;
        api.vkGetPhysicalDeviceProperties2(handle, &all);
        facts.max_allocation_bytes = static_cast<int64_t>(std::min<uint64_t>(sizes.maxMemoryAllocationSize, INT64_MAX));
        constexpr VkSubgroupFeatureFlags wanted =
            VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
        facts.has_subgroups = (subgroups.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
                              (subgroups.supportedOperations & wanted) == wanted;

        extensions = listed<VkExtensionProperties>([&](uint32_t* count, VkExtensionProperties* items) {
            api.vkEnumerateDeviceExtensionProperties(handle, nullptr, count, items);
        });
        if (has_extension(extensions, float16_extension)) {
            auto numbers = blank<VkPhysicalDeviceShaderFloat16Int8Features>(
                VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES);
            auto features = blank<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
            features.pNext = &numbers;
            api.vkGetPhysicalDeviceFeatures2(handle, &features);
            facts.has_float16 = numbers.shaderFloat16 == VK_TRUE;
        }
        if (has_extension(extensions, float_controls_extension)) {
            auto controls = blank<VkPhysicalDeviceFloatControlsProperties>(
                VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES);
            all.pNext = &controls;
            api.vkGetPhysicalDeviceProperties2(handle, &all);
            can_keep_special_values = controls.shaderSignedZeroInfNanPreserveFloat32 == VK_TRUE;
        }
    }

    vulkan::DeviceKind kind() const {
        switch (properties.deviceType) {
            case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
                return vulkan::DeviceKind::Discrete;
            case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
                return vulkan::DeviceKind::Integrated;
            case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU:
                return vulkan::DeviceKind::Virtual;
            case VK_PHYSICAL_DEVICE_TYPE_CPU:
                return vulkan::DeviceKind::Software;
            default:
                return vulkan::DeviceKind::Other;
        }
    }

    void describe(int index) {
        info.index = index;
        info.name = properties.deviceName;
        info.kind = kind();
        info.vulkan_version = std::to_string(VK_API_VERSION_MAJOR(properties.apiVersion)) + "." +
                              std::to_string(VK_API_VERSION_MINOR(properties.apiVersion));
        for (uint32_t i = 0; i < memory.memoryHeapCount; ++i) {
            if ((memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) {
                info.memory_bytes = std::max<uint64_t>(info.memory_bytes, memory.memoryHeaps[i].size);
            }
        }
        info.largest_tensor_bytes =
            static_cast<uint64_t>(std::min(facts.max_binding_bytes, facts.max_allocation_bytes));
        info.has_float16 = facts.has_float16;
    }
};

}  // namespace onnxlite::detail::gpu
