// Gpu: an open device with its one queue. Any thread may use it.
#pragma once

#include <atomic>
#include <mutex>

#include "onnxlite/backends/vulkan/runtime/instance.hpp"

namespace onnxlite::detail::gpu {

class Gpu {
public:
    Gpu(std::shared_ptr<const Instance> opened, PhysicalDevice chosen, vulkan::Settings given)
        : instance(std::move(opened)), api(instance->api), physical(std::move(chosen)), settings(std::move(given)) {}

    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;

    ~Gpu() {
        if (device_ != nullptr && !instance->life.is_over()) {
            api.vkDestroyDevice(device_, nullptr);
        }
    }

    bool open(Error& error) {
        const float priority = 1;
        auto queue = blank<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
        queue.queueFamilyIndex = physical.family;
        queue.queueCount = 1;
        queue.pQueuePriorities = &priority;
        auto numbers = blank<VkPhysicalDeviceShaderFloat16Int8Features>(
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES);
        numbers.shaderFloat16 = VK_TRUE;
        std::vector<const char*> extensions;
        // A device that has the last demands that it be enabled.
        for (const char* name : {float16_extension, float_controls_extension, "VK_KHR_portability_subset"}) {
            if (has_extension(physical.extensions, name)) {
                extensions.push_back(name);
            }
        }
        auto info = blank<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
        info.pNext = facts().has_float16 ? &numbers : nullptr;
        info.queueCreateInfoCount = 1;
        info.pQueueCreateInfos = &queue;
        info.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
        info.ppEnabledExtensionNames = extensions.data();
        VkDevice made = nullptr;
        if (!succeeded(api.vkCreateDevice(physical.handle, &info, nullptr, &made), "open the device", error)) {
            return false;
        }
        device_ = made;
        api.vkGetDeviceQueue(device_, physical.family, 0, &queue_);
        DriverLife::watch_for_exit();
        return true;
    }

    VkDevice device() const { return device_; }
    bool is_lost() const { return is_lost_; }
    const Facts& facts() const { return physical.facts; }

    /// A forked child has none of the driver's threads, and would wait for them for ever.
    bool check_process(Error& error) const {
        return !instance->life.is_forked() ||
               fail(error, ErrorCode::Device, "the device was opened before this process was forked; open it after");
    }

    /// Submits the commands, and waits until they have run.
    bool execute(VkCommandBuffer commands, VkFence fence, Error& error) {
        VkResult result = is_lost_ ? VK_ERROR_DEVICE_LOST : api.vkResetFences(device_, 1, &fence);
        if (result == VK_SUCCESS) {
            auto info = blank<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
            info.commandBufferCount = 1;
            info.pCommandBuffers = &commands;
            const std::lock_guard lock(queue_mutex_);
            result = api.vkQueueSubmit(queue_, 1, &info, fence);
        }
        if (result == VK_SUCCESS) {
            // After a wait that has failed, nothing says when the commands stop using their memory.
            const bool has_ended = api.vkWaitForFences(device_, 1, &fence, VK_TRUE, UINT64_MAX) == VK_SUCCESS;
            result = has_ended ? VK_SUCCESS : VK_ERROR_DEVICE_LOST;
        }
        if (result == VK_ERROR_DEVICE_LOST) {
            is_lost_ = true;
        }
        return succeeded(result, "run on the device", error);
    }

    const std::shared_ptr<const Instance> instance;
    const Api& api;
    const PhysicalDevice physical;
    const vulkan::Settings settings;

    std::atomic<uint64_t> used_bytes = 0;  ///< Of the device's own memory.
    std::atomic<uint64_t> buffers_made = 0;

private:
    VkDevice device_ = nullptr;
    VkQueue queue_ = nullptr;
    std::mutex queue_mutex_;
    std::atomic<bool> is_lost_ = false;
};

}  // namespace onnxlite::detail::gpu
