// The GPUs, for --device and 'onnxlite devices'. Only devices.cpp sees Vulkan, and it builds without it too.
#pragma once

#include <onnxlite/run.hpp>

#include <string>

namespace cli {

/// `name` is "cpu", "vulkan" or "vulkan:N". An empty folder keeps no pipelines.
onnxlite::Device open_device(const std::string& name, const std::string& cache_folder);

}  // namespace cli
