// onnxlite devices, and the opening of the one that --device names.
#include "devices.hpp"

#ifdef CLI_HAS_VULKAN
#include <onnxlite/vulkan.hpp>
#endif

#include "commands.hpp"
#include "text.hpp"
#include "values.hpp"

namespace cli {

ol::Device open_device(const std::string& name, [[maybe_unused]] const std::string& cache_folder) {
    if (name == "cpu") {
        return {};
    }
    const std::optional<int> index = name.starts_with("vulkan:") ? parse_number<int>(name.substr(7)) : std::nullopt;
    if (name != "vulkan" && !index) {
        throw UsageError(join({"--device is '", name, "'; expected cpu, vulkan or vulkan:N"}, ""));
    }
#ifdef CLI_HAS_VULKAN
    const ol::vulkan::Settings settings{.cache_folder = cache_folder};
    return (index ? ol::vulkan::open_device(*index, settings) : ol::vulkan::best_device(settings)).value();
#else
    throw Failure("this program was built without Vulkan; install libvulkan-dev, and build it again");
#endif
}

}  // namespace cli
