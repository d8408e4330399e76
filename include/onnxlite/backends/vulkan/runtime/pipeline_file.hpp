// Keeps a driver's compiled pipelines in a file. Drivers trust those bytes, so nothing stale or damaged may reach them.
#pragma once

#include "onnxlite/backends/vulkan/runtime/physical_device.hpp"
#include "onnxlite/core/name_map.hpp"
#include "onnxlite/platform/write_file.hpp"

namespace onnxlite::detail::gpu {

/// The file is a line that says what it is for and has a checksum, and then the driver's bytes.
class PipelineFile {
public:
    /// With an empty folder it does nothing.
    PipelineFile(const std::string& folder, const VkPhysicalDeviceProperties& device) {
        const std::string model = std::to_string(device.vendorID) + "-" + std::to_string(device.deviceID);
        path_ = folder.empty() ? "" : folder + "/onnxlite-" + model + ".pipelines";
        const std::string_view id(reinterpret_cast<const char*>(device.pipelineCacheUUID), VK_UUID_SIZE);
        driver_ = model + " " + std::to_string(device.driverVersion) + " " + std::to_string(hash_text(id)) + " " +
                  std::to_string(sizeof(void*));
    }

    bool is_wanted() const { return !path_.empty(); }

    /// Empty unless the file is whole, and is from this driver.
    std::string read() const {
        if (!is_wanted()) {
            return {};
        }
        const Result<Buffer> file = read_whole_file(path_);
        if (!file) {
            return {};
        }
        const std::string_view text(reinterpret_cast<const char*>(file->data()), file->capacity());
        const std::string_view bytes = text.substr(text.find('\n') + 1);
        return text.starts_with(first_line(bytes)) ? std::string(bytes) : std::string();
    }

    /// A cache that cannot be written costs only time.
    void write(const std::string& bytes) const { static_cast<void>(write_file(path_, first_line(bytes) + bytes)); }

private:
    std::string first_line(std::string_view bytes) const {
        return "onnxlite pipelines " + driver_ + " " + std::to_string(bytes.size()) + " " +
               std::to_string(hash_text(bytes)) + "\n";
    }

    std::string path_;
    std::string driver_;
};

}  // namespace onnxlite::detail::gpu
