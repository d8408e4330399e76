// The devices command, and the opening of the one that --device names.
#include "devices.hpp"

#ifdef CLI_HAS_VULKAN
#include <onnxlite/vulkan.hpp>
#endif

#include <filesystem>

#include "commands.hpp"
#include "json.hpp"
#include "running.hpp"
#include "text.hpp"

namespace cli {
namespace {

#ifdef CLI_HAS_VULKAN

constexpr bool is_built_with_vulkan = true;

ol::Device open_vulkan(std::optional<int> index, const std::string& cache_folder) {
    const ol::vulkan::Settings settings{.cache_folder = cache_folder};
    return (index ? ol::vulkan::open_device(*index, settings) : ol::vulkan::best_device(settings)).value();
}

Json device_json(const ol::vulkan::DeviceInfo& device) {
    return {{"index", device.index},
            {"name", device.name},
            {"kind", name_of(device.kind)},
            {"vulkan_version", device.vulkan_version},
            {"memory_bytes", device.memory_bytes},
            {"largest_tensor_bytes", device.largest_tensor_bytes},
            {"float16", device.has_float16},
            {"obstacle", text_or_null(device.obstacle)}};
}

int list_devices(const Arguments& arguments) {
    const std::vector<ol::vulkan::DeviceInfo> devices = ol::vulkan::devices().value();
    const auto in_mebibytes = [](uint64_t bytes) { return with_commas(static_cast<int64_t>(bytes >> 20)) + " MiB"; };
    Json list = Json::array();
    Table table("llllrr");
    table.add({"device", "name", "kind", "Vulkan", "memory", "largest tensor", "float16", ""}, Style::Heading);
    for (const ol::vulkan::DeviceInfo& device : devices) {
        list.push_back(device_json(device));
        table.add({"vulkan:" + std::to_string(device.index), device.name, name_of(device.kind), device.vulkan_version,
                   in_mebibytes(device.memory_bytes), in_mebibytes(device.largest_tensor_bytes),
                   device.has_float16 ? "yes" : "no", device.obstacle.empty() ? "" : "unusable: " + device.obstacle});
    }
    arguments.has("--json") ? print_line(json_line(list)) : table.with_names().print();
    return 0;
}

#else

constexpr bool is_built_with_vulkan = false;
constexpr const char* lacks_vulkan = "this program was built without Vulkan; install libvulkan-dev, and build it again";

ol::Device open_vulkan(std::optional<int>, const std::string&) {
    throw Failure(lacks_vulkan);
}

int list_devices(const Arguments&) {
    throw Failure(lacks_vulkan);
}

#endif

}  // namespace

bool has_vulkan() {
    return is_built_with_vulkan;
}

ol::Device open_gpu(std::optional<int> index, const std::string& cache_folder) {
    if (std::error_code failure;
        !cache_folder.empty() && !fs::create_directories(path_of(cache_folder), failure) && failure) {
        throw Failure("cannot make the folder '" + cache_folder + "': " + failure.message());
    }
    return open_vulkan(index, cache_folder);
}

ol::Device open_device(const Arguments& arguments) {
    const std::string name(arguments.get(device_option.name).value_or("cpu"));
    if (name == "cpu") {
        return {};
    }
    const std::optional<int> index = name.starts_with("vulkan:") ? parse_number<int>(name.substr(7)) : std::nullopt;
    if (name != "vulkan" && !index) {
        throw UsageError(join({"--device is '", name, "'; expected cpu, vulkan or vulkan:N"}, ""));
    }
    return open_gpu(index, std::string(arguments.get(pipeline_cache_option.name).value_or("")));
}

Command devices_command() {
    return {"devices", "", "Lists the GPUs that --device can name.", {{"--json", "", "Print JSON."}}, list_devices};
}

}  // namespace cli
