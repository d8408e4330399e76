// This comes first, as it may in a user's file.
#include "onnxlite/vulkan.hpp"
//
#include "support/devices.hpp"

namespace onnxlite::test {
namespace {

std::string work_on_cpu(const Executor<>& executor) {
    for (const NodePlacement& node : executor.placement()) {
        if (node.place == Place::Cpu && !node.is_shape_arithmetic) {
            return std::string(node.op_type) + " runs on the CPU: " + std::string(node.reason);
        }
    }
    return "";
}

std::string mismatch_on(const Device& device, const TestGraph& graph, const Outputs& expected,
                        const DeviceCheck& check) {
    const std::string file = graph.bytes();
    Result<Executor<>> executor =
        Executor<>::create(Model::parse(file).value(), {.precision = check.precision, .device = device});
    if (!executor) {
        return executor.error().what();
    }
    std::string fault = check.allows_cpu ? "" : work_on_cpu(*executor);
    // The second run meets what the first has left in the arena.
    for (int run = 0; run < 2 && fault.empty(); ++run) {
        const Result<Outputs> actual = executor->run(graph.feeds());
        fault = actual ? take_validation_messages() : actual.error().what();
        for (size_t i = 0; i < expected.size() && fault.empty(); ++i) {
            fault = mismatch((*actual)[i], expected[i], check.rtol, check.atol);
            fault = fault.empty() ? "" : "output " + std::to_string(i) + ": " + fault;
        }
    }
    return fault;
}

}  // namespace

Result<Device> open_test_device(vulkan::Settings settings, std::optional<int> index) {
    settings.loader = test_loader;
    return index ? vulkan::open_device(*index, settings) : vulkan::best_device(settings);
}

Result<std::vector<vulkan::DeviceInfo>> list_test_devices() {
    return vulkan::devices({.loader = test_loader});
}

Device test_device(Disguise disguise) {
    // A device that lasts until the end is not closed, and a leak checker must still find it.
    static auto* opened = new std::map<Disguise, Device>();
    if (!opened->contains(disguise)) {
        loader_controls().disguise = disguise;
        (*opened)[disguise] = open_test_device().value();
        loader_controls().disguise = Disguise::None;
    }
    return opened->at(disguise);
}

std::string device_mismatch(const TestGraph& graph, const DeviceCheck& check) {
    constexpr const char* names[] = {"as it is: ", "as a large GPU: ", "as the least GPU: "};
    const Outputs expected = graph.run({.isa = Isa::Scalar, .optimize = false}).value();
    for (const Disguise disguise : all_disguises) {
        if (const std::string fault = mismatch_on(test_device(disguise), graph, expected, check); !fault.empty()) {
            return names[static_cast<int>(disguise)] + fault;
        }
    }
    return "";
}

}  // namespace onnxlite::test
