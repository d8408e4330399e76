// Built as libvulkan.so.1, it also stands in front of the command line and of Python. TEST_VULKAN_DISGUISE then says
// "least" or "large", and a message of the validation layer ends the process.
#include "support/vulkan_loader.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "onnxlite/platform/shared_library.hpp"

namespace onnxlite::test {
namespace {

std::mutex message_mutex;
std::string messages;
int devices_described = 0;  // Since they were listed.

PFN_vkVoidFunction find_real(VkInstance instance, const char* name) {
    static const auto find =
        detail::find_in_library<PFN_vkGetInstanceProcAddr>(REAL_VULKAN_LOADER, "vkGetInstanceProcAddr");
    return find(instance, name);
}

#define REAL(name) detail::find_in_library<PFN_##name>(REAL_VULKAN_LOADER, #name)

VKAPI_ATTR VkBool32 VKAPI_CALL note_message(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                                            const VkDebugUtilsMessengerCallbackDataEXT* data, void*) {
#ifdef STANDS_IN_FOR_LOADER
    std::fprintf(stderr, "%s\n", data->pMessage);
    std::abort();
#endif
    const std::lock_guard lock(message_mutex);
    messages += std::string(data->pMessage) + "\n";
    return VK_FALSE;
}

std::vector<std::pair<VkInstance, VkDebugUtilsMessengerEXT>>& messengers() {
    static auto* all = new std::vector<std::pair<VkInstance, VkDebugUtilsMessengerEXT>>();
    return *all;
}

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* given, const VkAllocationCallbacks*,
                                               VkInstance* instance) {
    const char* layer = "VK_LAYER_KHRONOS_validation";
    std::vector<const char*> extensions(given->ppEnabledExtensionNames,
                                        given->ppEnabledExtensionNames + given->enabledExtensionCount);
    extensions.insert(extensions.end(), {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME});
    const VkValidationFeatureEnableEXT checks = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT features{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &checks, 0, nullptr};
    VkInstanceCreateInfo info = *given;
    info.pNext = &features;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &layer;
    info.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
    info.ppEnabledExtensionNames = extensions.data();
    const VkResult result = REAL(vkCreateInstance)(&info, nullptr, instance);
    if (result != VK_SUCCESS) {
        return result;
    }
    VkDebugUtilsMessengerCreateInfoEXT listener{};
    listener.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT;
    listener.messageSeverity =
        VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
    listener.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
    listener.pfnUserCallback = note_message;
    messengers().emplace_back(*instance, VkDebugUtilsMessengerEXT());
    return reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(find_real(*instance, "vkCreateDebugUtilsMessengerEXT"))(
        *instance, &listener, nullptr, &messengers().back().second);
}

VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance instance, const VkAllocationCallbacks*) {
    const auto destroy =
        reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(find_real(instance, "vkDestroyDebugUtilsMessengerEXT"));
    std::erase_if(messengers(), [&](const auto& entry) {
        if (entry.first == instance) {
            destroy(instance, entry.second, nullptr);
        }
        return entry.first == instance;
    });
    ++loader_controls().instances_destroyed;
    REAL(vkDestroyInstance)(instance, nullptr);
}

VKAPI_ATTR VkResult VKAPI_CALL list_devices(VkInstance instance, uint32_t* count, VkPhysicalDevice* devices) {
    if (!loader_controls().has_devices) {
        *count = 0;
        return VK_SUCCESS;
    }
    if (!loader_controls().adds_hardware) {
        return REAL(vkEnumeratePhysicalDevices)(instance, count, devices);
    }
    if (devices != nullptr) {
        *count = 1;
        REAL(vkEnumeratePhysicalDevices)(instance, count, devices);
        devices[1] = devices[0];
    }
    *count = 2;
    devices_described = 0;
    return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
    REAL(vkGetPhysicalDeviceProperties)(device, properties);
    const LoaderControls& controls = loader_controls();
    VkPhysicalDeviceLimits& limits = properties->limits;
    if (controls.disguise != Disguise::None) {
        properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    }
    if (controls.adds_hardware) {
        const bool is_second = devices_described++ == 1;
        properties->deviceType = is_second ? VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU : VK_PHYSICAL_DEVICE_TYPE_CPU;
        properties->deviceName[0] = is_second ? '2' : '1';
    }
    if (controls.disguise == Disguise::Least) {
        limits.maxComputeWorkGroupInvocations = limits.maxComputeWorkGroupSize[0] = limits.maxComputeWorkGroupSize[1] =
            128;
        limits.maxComputeWorkGroupSize[2] = 64;
        limits.maxComputeSharedMemorySize = 16384;
        limits.maxPerStageDescriptorStorageBuffers = 8;
    }
    limits.maxStorageBufferRange =
        controls.largest_binding != 0 ? controls.largest_binding : limits.maxStorageBufferRange;
}

VKAPI_ATTR void VKAPI_CALL get_more_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
    REAL(vkGetPhysicalDeviceProperties2)(device, properties);
    for (auto* part = static_cast<VkBaseOutStructure*>(properties->pNext); part != nullptr; part = part->pNext) {
        if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES &&
            loader_controls().disguise == Disguise::Least) {
            reinterpret_cast<VkPhysicalDeviceSubgroupProperties*>(part)->supportedOperations =
                VK_SUBGROUP_FEATURE_BASIC_BIT;
        }
        if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES &&
            loader_controls().disguise == Disguise::Least) {
            reinterpret_cast<VkPhysicalDeviceFloatControlsProperties*>(part)->shaderSignedZeroInfNanPreserveFloat32 =
                VK_FALSE;
        }
    }
}

VKAPI_ATTR void VKAPI_CALL get_features(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features) {
    if (loader_controls().disguise != Disguise::Least) {
        REAL(vkGetPhysicalDeviceFeatures2)(device, features);
    }
}

VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const VkSubmitInfo* work, VkFence fence) {
    ++loader_controls().submissions;
    const VkResult forced = loader_controls().submission;
    return forced != VK_SUCCESS ? forced : REAL(vkQueueSubmit)(queue, count, work, fence);
}

VKAPI_ATTR VkResult VKAPI_CALL begin_recording(VkCommandBuffer buffer, const VkCommandBufferBeginInfo* info) {
    ++loader_controls().recordings;
    return REAL(vkBeginCommandBuffer)(buffer, info);
}

template <class... Arguments>
VKAPI_ATTR void VKAPI_CALL add_barrier(Arguments... arguments) {
    ++loader_controls().barriers;
    static const auto real = REAL(vkCmdPipelineBarrier);
    real(arguments...);
}

VKAPI_ATTR VkResult VKAPI_CALL allocate(VkDevice device, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks*,
                                        VkDeviceMemory* memory) {
    LoaderControls& controls = loader_controls();
    if (controls.allocations_left == 0) {
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    controls.allocations_left -= controls.allocations_left > 0 ? 1 : 0;
    ++controls.allocations;
    const VkResult result = REAL(vkAllocateMemory)(device, info, nullptr, memory);
    // Fresh memory of a software device is zeros, which would hide a shader that reads what nothing wrote.
    void* bytes = nullptr;
    if (result == VK_SUCCESS && controls.fills_memory &&
        REAL(vkMapMemory)(device, *memory, 0, VK_WHOLE_SIZE, 0, &bytes) == VK_SUCCESS) {
        std::memset(bytes, 0xFF, info->allocationSize);
        REAL(vkUnmapMemory)(device, *memory);
    }
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL create_cache(VkDevice device, const VkPipelineCacheCreateInfo* info,
                                            const VkAllocationCallbacks*, VkPipelineCache* cache) {
    loader_controls().cache_bytes_given = info->initialDataSize;
    return REAL(vkCreatePipelineCache)(device, info, nullptr, cache);
}

VKAPI_ATTR VkResult VKAPI_CALL load_shader(VkDevice device, const VkShaderModuleCreateInfo* info,
                                           const VkAllocationCallbacks*, VkShaderModule* shader) {
    constexpr uint32_t preserves_floats[] = {4461, 32};  // The operands of the execution mode.
    const uint32_t* end = info->pCode + info->codeSize / sizeof(uint32_t);
    const bool is_loose = std::search(info->pCode, end, preserves_floats, std::end(preserves_floats)) == end;
    loader_controls().loose_shaders += is_loose ? 1 : 0;
    return REAL(vkCreateShaderModule)(device, info, nullptr, shader);
}

VKAPI_ATTR void VKAPI_CALL get_memory(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties* memory) {
    REAL(vkGetPhysicalDeviceMemoryProperties)(device, memory);
    loader_controls().fills_memory = std::all_of(
        memory->memoryTypes, memory->memoryTypes + memory->memoryTypeCount,
        [](const VkMemoryType& type) { return (type.propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0; });
}

#undef REAL

}  // namespace

LoaderControls& loader_controls() {
    static LoaderControls controls;
    return controls;
}

std::string take_validation_messages() {
    const std::lock_guard lock(message_mutex);
    return std::exchange(messages, "");
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL test_loader(VkInstance instance, const char* name) {
#define REPLACED(name, function) {#name, reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_##name>(function))}
    static const std::pair<std::string_view, PFN_vkVoidFunction> replaced[] = {
        REPLACED(vkCreateInstance, create_instance),
        REPLACED(vkDestroyInstance, destroy_instance),
        REPLACED(vkEnumeratePhysicalDevices, list_devices),
        REPLACED(vkGetPhysicalDeviceProperties, get_properties),
        REPLACED(vkGetPhysicalDeviceProperties2, get_more_properties),
        REPLACED(vkGetPhysicalDeviceFeatures2, get_features),
        REPLACED(vkGetPhysicalDeviceMemoryProperties, get_memory),
        REPLACED(vkQueueSubmit, submit),
        REPLACED(vkBeginCommandBuffer, begin_recording),
        REPLACED(vkCmdPipelineBarrier, add_barrier),
        REPLACED(vkAllocateMemory, allocate),
        REPLACED(vkCreateShaderModule, load_shader),
        REPLACED(vkCreatePipelineCache, create_cache),
    };
#undef REPLACED
    for (const auto& [listed, function] : replaced) {
        if (listed == name) {
            return function;
        }
    }
    return find_real(instance, name);
}

}  // namespace onnxlite::test

#ifdef STANDS_IN_FOR_LOADER
extern "C" VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vkGetInstanceProcAddr(VkInstance instance, const char* pName) {
    using onnxlite::test::Disguise;
    if (const char* disguise = std::getenv("TEST_VULKAN_DISGUISE")) {
        onnxlite::test::loader_controls().disguise =
            std::string_view(disguise) == "least" ? Disguise::Least : Disguise::Large;
    }
    return onnxlite::test::test_loader(instance, pName);
}
#endif
