// Runs small models on the best Vulkan device under the validation layer, and compares them with the CPU.
#pragma once

#include "onnxlite/backends/vulkan/settings.hpp"
#include "support/models.hpp"
#include "support/vulkan_loader.hpp"

namespace onnxlite::test {

inline constexpr Disguise all_disguises[] = {Disguise::None, Disguise::Large, Disguise::Least};

/// `vulkan::best_device`, `open_device` and `devices` behind the test's loader, compiled once for all tests.
Result<Device> open_test_device(vulkan::Settings settings = {}, std::optional<int> index = std::nullopt);
Result<std::vector<vulkan::DeviceInfo>> list_test_devices();

/// It stays open, and so keeps its pipelines.
Device test_device(Disguise disguise = Disguise::None);

struct DeviceCheck {
    double rtol = 1e-4;
    double atol = 1e-5;
    Precision precision = Precision::Float;
    bool allows_cpu = false;  ///< Otherwise it is a mismatch if the CPU does more than arithmetic on shapes.
};

/// Empty if the device agrees with the plain scalar graph in every disguise, twice, and the validation layer is silent.
std::string device_mismatch(const TestGraph& graph, const DeviceCheck& check = {});

/// The message with which a run on the device fails, or "accepted".
inline std::string refusal_on_device(const TestGraph& graph) {
    const Result<Outputs> outputs = graph.run({.device = test_device()});
    return outputs ? "accepted" : outputs.error().what();
}

}  // namespace onnxlite::test
