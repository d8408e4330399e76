// A Vulkan loader in front of the system's. It turns validation on, counts calls, and can disguise or break the device.
#pragma once

#include <vulkan/vulkan_core.h>

#include <atomic>
#include <string>

namespace onnxlite::test {

/// Kernels choose their shaders and tiles by what a device reports, so one device has to pass for several.
enum class Disguise : uint8_t {
    None,
    Large,  ///< A discrete GPU with the limits of the real device.
    Least,  ///< One with the least limits that onnxlite accepts, and without any of the optional abilities.
};

struct LoaderControls {
    Disguise disguise = Disguise::None;  ///< For the devices that are opened next.
    bool has_devices = true;
    bool adds_hardware = false;    ///< The list has the first device twice, and the second passes for a discrete GPU.
    uint32_t largest_binding = 0;  ///< If it is not 0.
    VkResult submission = VK_SUCCESS;        ///< What submissions return.
    std::atomic<int> allocations_left = -1;  ///< Until the device is out of memory. -1 for no end.

    bool fills_memory = false;
    std::atomic<int> submissions = 0;
    std::atomic<int> recordings = 0;
    std::atomic<int> barriers = 0;
    std::atomic<int> allocations = 0;
    std::atomic<int> instances_destroyed = 0;
    std::atomic<int> loose_shaders = 0;         ///< Those that let the driver assume that all numbers are finite.
    std::atomic<size_t> cache_bytes_given = 0;  ///< To the latest pipeline cache.
};

LoaderControls& loader_controls();

/// Sets one of the loader's controls for as long as it lives.
template <class Control, class Setting>
class Meanwhile {
public:
    Meanwhile(Control& control, Setting setting) : control_(control), before_(control) { control = setting; }
    Meanwhile(const Meanwhile&) = delete;
    Meanwhile& operator=(const Meanwhile&) = delete;
    ~Meanwhile() { control_ = before_; }

private:
    Control& control_;
    Setting before_;
};

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL test_loader(VkInstance instance, const char* name);

/// What the validation layer has reported since the last call.
std::string take_validation_messages();

}  // namespace onnxlite::test
