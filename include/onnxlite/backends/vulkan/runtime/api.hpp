// Vulkan's functions, which are looked up at run time, and the little that makes them comfortable to call.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "onnxlite/backends/vulkan/runtime/driver_life.hpp"
#include "onnxlite/core/error.hpp"

namespace onnxlite::detail::gpu {

/// Those of Vulkan 1.1.
struct Api {
    PFN_vkGetInstanceProcAddr find = nullptr;
    VkInstance instance = nullptr;

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member
#define ONNXLITE_VULKAN_CALL(name) PFN_##name name = reinterpret_cast<PFN_##name>(find(instance, #name))
    ONNXLITE_VULKAN_CALL(vkDestroyInstance);
    ONNXLITE_VULKAN_CALL(vkEnumeratePhysicalDevices);
    ONNXLITE_VULKAN_CALL(vkEnumerateDeviceExtensionProperties);
    ONNXLITE_VULKAN_CALL(vkGetPhysicalDeviceProperties);
    ONNXLITE_VULKAN_CALL(vkGetPhysicalDeviceProperties2);
    ONNXLITE_VULKAN_CALL(vkGetPhysicalDeviceFeatures2);
    ONNXLITE_VULKAN_CALL(vkGetPhysicalDeviceMemoryProperties);
    ONNXLITE_VULKAN_CALL(vkGetPhysicalDeviceQueueFamilyProperties);
    ONNXLITE_VULKAN_CALL(vkCreateDevice);
    ONNXLITE_VULKAN_CALL(vkDestroyDevice);
    ONNXLITE_VULKAN_CALL(vkGetDeviceQueue);
    ONNXLITE_VULKAN_CALL(vkQueueSubmit);
    ONNXLITE_VULKAN_CALL(vkCreateBuffer);
    ONNXLITE_VULKAN_CALL(vkDestroyBuffer);
    ONNXLITE_VULKAN_CALL(vkGetBufferMemoryRequirements);
    ONNXLITE_VULKAN_CALL(vkAllocateMemory);
    ONNXLITE_VULKAN_CALL(vkFreeMemory);
    ONNXLITE_VULKAN_CALL(vkBindBufferMemory);
    ONNXLITE_VULKAN_CALL(vkMapMemory);
    ONNXLITE_VULKAN_CALL(vkCreateShaderModule);
    ONNXLITE_VULKAN_CALL(vkDestroyShaderModule);
    ONNXLITE_VULKAN_CALL(vkCreateDescriptorSetLayout);
    ONNXLITE_VULKAN_CALL(vkDestroyDescriptorSetLayout);
    ONNXLITE_VULKAN_CALL(vkCreatePipelineLayout);
    ONNXLITE_VULKAN_CALL(vkDestroyPipelineLayout);
    ONNXLITE_VULKAN_CALL(vkCreatePipelineCache);
    ONNXLITE_VULKAN_CALL(vkDestroyPipelineCache);
    ONNXLITE_VULKAN_CALL(vkGetPipelineCacheData);
    ONNXLITE_VULKAN_CALL(vkCreateComputePipelines);
    ONNXLITE_VULKAN_CALL(vkDestroyPipeline);
    ONNXLITE_VULKAN_CALL(vkCreateDescriptorPool);
    ONNXLITE_VULKAN_CALL(vkDestroyDescriptorPool);
    ONNXLITE_VULKAN_CALL(vkAllocateDescriptorSets);
    ONNXLITE_VULKAN_CALL(vkUpdateDescriptorSets);
    ONNXLITE_VULKAN_CALL(vkCreateQueryPool);
    ONNXLITE_VULKAN_CALL(vkDestroyQueryPool);
    ONNXLITE_VULKAN_CALL(vkGetQueryPoolResults);
    ONNXLITE_VULKAN_CALL(vkCreateFence);
    ONNXLITE_VULKAN_CALL(vkDestroyFence);
    ONNXLITE_VULKAN_CALL(vkResetFences);
    ONNXLITE_VULKAN_CALL(vkWaitForFences);
    ONNXLITE_VULKAN_CALL(vkCreateCommandPool);
    ONNXLITE_VULKAN_CALL(vkDestroyCommandPool);
    ONNXLITE_VULKAN_CALL(vkAllocateCommandBuffers);
    ONNXLITE_VULKAN_CALL(vkBeginCommandBuffer);
    ONNXLITE_VULKAN_CALL(vkEndCommandBuffer);
    ONNXLITE_VULKAN_CALL(vkCmdBindPipeline);
    ONNXLITE_VULKAN_CALL(vkCmdBindDescriptorSets);
    ONNXLITE_VULKAN_CALL(vkCmdDispatch);
    ONNXLITE_VULKAN_CALL(vkCmdCopyBuffer);
    ONNXLITE_VULKAN_CALL(vkCmdPipelineBarrier);
    ONNXLITE_VULKAN_CALL(vkCmdResetQueryPool);
    ONNXLITE_VULKAN_CALL(vkCmdWriteTimestamp);
#undef ONNXLITE_VULKAN_CALL
};

template <class Structure>
Structure blank(VkStructureType type) {
    Structure structure{};
    structure.sType = type;
    return structure;
}

/// Calls a function that first gives a count, and then that many items.
template <class Item>
std::vector<Item> listed(const auto& list) {
    uint32_t count = 0;
    list(&count, static_cast<Item*>(nullptr));
    std::vector<Item> items(count);
    list(&count, items.data());
    items.resize(std::min<size_t>(count, items.size()));
    return items;
}

inline bool has_extension(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
    return std::any_of(extensions.begin(), extensions.end(),
                       [&](const VkExtensionProperties& extension) { return name == extension.extensionName; });
}

/// `action` continues "cannot".
inline bool succeeded(VkResult result, const char* action, Error& error) {
    switch (result) {
        case VK_SUCCESS:
            return true;
        case VK_ERROR_OUT_OF_HOST_MEMORY:
            return fail(error, ErrorCode::OutOfMemory, "cannot ", action, ": the driver is out of memory");
        case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        case VK_ERROR_TOO_MANY_OBJECTS:
            return fail(error, ErrorCode::OutOfMemory, "cannot ", action, ": the device is out of memory");
        case VK_ERROR_DEVICE_LOST:
            return fail(error, ErrorCode::Device, "cannot ", action,
                        ": the device was lost; open it again, and make a new executor");
        case VK_ERROR_INCOMPATIBLE_DRIVER:
            return fail(error, ErrorCode::Device, "cannot ", action,
                        ": no Vulkan driver is installed; install the one for your GPU");
        default:
            return fail(error, ErrorCode::Device, "cannot ", action, ": the driver returns the VkResult ",
                        static_cast<int>(result));
    }
}

/// An object of a device, which must outlive it.
template <class Handle>
class Owned {
public:
    using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

    Owned() = default;
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() { reset(); }

    /// Destroys the object that it held.
    template <class Create, class Info>
    VkResult create(VkDevice device, Create make, Destroy destroy, const Info& info) {
        reset();
        Handle made = {};
        const VkResult result = make(device, &info, nullptr, &made);
        device_ = device;
        destroy_ = destroy;
        handle_ = result == VK_SUCCESS ? made : Handle();
        return result;
    }

    void reset() {
        if (handle_ != Handle() && !life_.is_over()) {
            destroy_(device_, std::exchange(handle_, Handle()), nullptr);
        }
    }

    Handle get() const { return handle_; }
    explicit operator bool() const { return handle_ != Handle(); }

private:
    VkDevice device_ = nullptr;
    Destroy destroy_ = nullptr;
    Handle handle_ = {};
    DriverLife life_;
};

}  // namespace onnxlite::detail::gpu
