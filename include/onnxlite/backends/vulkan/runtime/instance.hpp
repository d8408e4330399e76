// Opens Vulkan's loader, and lists the devices that it knows.
#pragma once

#include <memory>

#include "onnxlite/backends/vulkan/runtime/physical_device.hpp"
#include "onnxlite/core/result.hpp"
#include "onnxlite/platform/shared_library.hpp"

namespace onnxlite::detail::gpu {

#if defined(_WIN32)
inline constexpr const char* loader_names[] = {"vulkan-1.dll"};
#elif defined(__APPLE__)
inline constexpr const char* loader_names[] = {"libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib",
                                               "libMoltenVK.dylib"};
#else
inline constexpr const char* loader_names[] = {"libvulkan.so.1", "libvulkan.so"};
#endif

class Instance {
public:
    /// Without a `loader` it takes the system's.
    static Result<std::shared_ptr<const Instance>> open(PFN_vkGetInstanceProcAddr loader) {
        for (const char* name : loader_names) {
            if (loader == nullptr) {
                loader = find_in_library<PFN_vkGetInstanceProcAddr>(name, "vkGetInstanceProcAddr");
            }
        }
        if (loader == nullptr) {
            return Error(ErrorCode::Device, "cannot open Vulkan's loader ", loader_names[0],
                         "; install it with the driver for your GPU");
        }
        Error error;
        VkInstance instance = nullptr;
        if (!create(loader, instance, error)) {
            return error;
        }
        return std::shared_ptr<const Instance>(std::make_shared<Instance>(loader, instance));
    }

    Instance(PFN_vkGetInstanceProcAddr loader, VkInstance instance) : api{loader, instance} {}
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;

    ~Instance() {
        if (!life.is_over()) {
            api.vkDestroyInstance(api.instance, nullptr);
        }
    }

    /// Empty too if every installed driver fails to find its hardware, which the loader reports as an error.
    std::vector<PhysicalDevice> devices() const {
        const auto list = [&](uint32_t* count, VkPhysicalDevice* items) {
            *count = api.vkEnumeratePhysicalDevices(api.instance, count, items) < 0 ? 0 : *count;
        };
        std::vector<PhysicalDevice> found;
        for (VkPhysicalDevice handle : listed<VkPhysicalDevice>(list)) {
            found.emplace_back(api, handle, static_cast<int>(found.size()));
        }
        return found;
    }

    const Api api;
    const DriverLife life;

private:
    static bool create(PFN_vkGetInstanceProcAddr loader, VkInstance& instance, Error& error) {
        const auto make = reinterpret_cast<PFN_vkCreateInstance>(loader(nullptr, "vkCreateInstance"));
        const auto list = reinterpret_cast<PFN_vkEnumerateInstanceExtensionProperties>(
            loader(nullptr, "vkEnumerateInstanceExtensionProperties"));
        if (make == nullptr || list == nullptr || loader(nullptr, "vkEnumerateInstanceVersion") == nullptr) {
            return fail(error, ErrorCode::Device,
                        "Vulkan's loader is older than version 1.1; update your GPU's driver");
        }
        auto application = blank<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
        application.pEngineName = "onnxlite";
        application.apiVersion = VK_API_VERSION_1_1;
        auto info = blank<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
        info.pApplicationInfo = &application;
        // The loader hides drivers that stand on another interface, such as Metal, unless it is asked for them.
        const char* portability = "VK_KHR_portability_enumeration";
        constexpr VkInstanceCreateFlags enumerate_portability = 1;
        const auto extensions = listed<VkExtensionProperties>(
            [&](uint32_t* count, VkExtensionProperties* items) { list(nullptr, count, items); });
        if (has_extension(extensions, portability)) {
            info.flags = enumerate_portability;
            info.enabledExtensionCount = 1;
            info.ppEnabledExtensionNames = &portability;
        }
        return succeeded(make(&info, nullptr, &instance), "start Vulkan", error);
    }
};

}  // namespace onnxlite::detail::gpu
