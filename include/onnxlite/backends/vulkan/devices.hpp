// Lists the GPUs, and opens one for `Options::device`.
#pragma once

#include "onnxlite/backends/vulkan/target.hpp"

namespace onnxlite {
namespace detail::gpu {

class VulkanDevice final : public DeviceInterface {
public:
    static Result<Device> open(std::shared_ptr<const Instance> instance, const PhysicalDevice& physical,
                               const vulkan::Settings& settings) {
        if (!physical.info.obstacle.empty()) {
            return Error(ErrorCode::Device, "cannot use the device ", Quoted{physical.info.name}, ": ",
                         physical.info.obstacle.c_str());
        }
        auto device = std::make_shared<VulkanDevice>(std::make_shared<Gpu>(std::move(instance), physical, settings));
        Error error;
        return device->gpu_->open(error) && device->pipelines_.start(error) ? Result<Device>(Device(device)) : error;
    }

    explicit VulkanDevice(std::shared_ptr<Gpu> gpu) : gpu_(std::move(gpu)), pipelines_(gpu_) {}

    std::string_view name() const override { return gpu_->physical.info.name; }
    bool is_lost() const override { return gpu_->is_lost(); }

    std::shared_ptr<DeviceTarget> join(OpRegistry& registry, Precision precision) const override {
        return std::make_shared<VulkanTarget>(gpu_, pipelines_, registry, precision);
    }

private:
    std::shared_ptr<Gpu> gpu_;
    mutable Pipelines pipelines_;
};

/// Calls `body(instance, its devices)`, if there are any.
template <class T>
Result<T> with_devices(const vulkan::Settings& settings, const auto& body) {
    return guard_allocations<T>([&]() -> Result<T> {
        const Result<std::shared_ptr<const Instance>> instance = Instance::open(settings.loader);
        if (!instance) {
            return instance.error();
        }
        const std::vector<PhysicalDevice> found = (*instance)->devices();
        if (found.empty()) {
            return Error(ErrorCode::Device, "Vulkan finds no device; install the Vulkan driver for your GPU");
        }
        return body(*instance, found);
    });
}

}  // namespace detail::gpu

namespace vulkan {

/// It is an error if there is none.
inline Result<std::vector<DeviceInfo>> devices(const Settings& settings = {}) {
    return detail::gpu::with_devices<std::vector<DeviceInfo>>(settings, [](const auto&, const auto& found) {
        std::vector<DeviceInfo> list(found.size());
        std::transform(found.begin(), found.end(), list.begin(), [](const auto& device) { return device.info; });
        return Result<std::vector<DeviceInfo>>(std::move(list));
    });
}

/// The device with this `DeviceInfo::index`.
inline Result<Device> open_device(int index, const Settings& settings = {}) {
    return detail::gpu::with_devices<Device>(settings, [&](const auto& instance, const auto& found) -> Result<Device> {
        if (index < 0 || index >= std::ssize(found)) {
            return Error(ErrorCode::Device, "there is no Vulkan device ", index, "; expected 0 to ", found.size() - 1);
        }
        return detail::gpu::VulkanDevice::open(instance, found[static_cast<size_t>(index)], settings);
    });
}

/// The first by `DeviceKind`, and then by memory. That is a software device only if there is no other.
inline Result<Device> best_device(const Settings& settings = {}) {
    return detail::gpu::with_devices<Device>(settings, [&](const auto& instance, const auto& found) -> Result<Device> {
        const auto rank = [](const DeviceInfo& info) {
            return std::tuple(!info.obstacle.empty(), info.kind, ~info.memory_bytes);
        };
        const auto best = std::min_element(found.begin(), found.end(),
                                           [&](const auto& a, const auto& b) { return rank(a.info) < rank(b.info); });
        return detail::gpu::VulkanDevice::open(instance, *best, settings);
    });
}

}  // namespace vulkan
}  // namespace onnxlite
