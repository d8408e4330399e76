// Device: where an executor computes. <onnxlite/vulkan.hpp> makes those that are not the CPU.
#pragma once

#include <memory>
#include <string_view>

#include "onnxlite/core/precision.hpp"

namespace onnxlite {
namespace detail {

class DeviceTarget;
class OpRegistry;

class DeviceInterface {
public:
    virtual ~DeviceInterface() = default;
    virtual std::string_view name() const = 0;
    virtual bool is_lost() const = 0;

    /// Adds the device's operators and rules to a registry, which then depends on the result.
    virtual std::shared_ptr<DeviceTarget> join(OpRegistry& registry, Precision precision) const = 0;
};

}  // namespace detail

/// Copies stand for the same device, which stays open while any of them or any executor on it lives. Executors on
/// several threads may share one.
class Device {
public:
    /// The CPU.
    Device() = default;
    explicit Device(std::shared_ptr<const detail::DeviceInterface> opened) : opened_(std::move(opened)) {}

    bool is_cpu() const { return opened_ == nullptr; }

    /// "cpu", or what the driver calls it.
    std::string_view name() const { return is_cpu() ? "cpu" : opened_->name(); }

    /// It has failed for good. One that is opened anew may work.
    bool is_lost() const { return !is_cpu() && opened_->is_lost(); }

    friend const detail::DeviceInterface* interface_of(const Device& device) { return device.opened_.get(); }

private:
    std::shared_ptr<const detail::DeviceInterface> opened_;
};

}  // namespace onnxlite
