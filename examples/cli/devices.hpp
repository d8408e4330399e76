// The GPUs, for --device and 'onnxlite devices'. Only devices.cpp sees Vulkan, and it builds without it too.
#pragma once

#include <onnxlite/run.hpp>

#include "arguments.hpp"

namespace cli {

namespace ol = onnxlite;

inline constexpr Option device_option{
    "--device", "NAME", "cpu, vulkan for the best GPU, or vulkan:N of 'onnxlite devices' (default: cpu)."};
inline constexpr Option pipeline_cache_option{"--pipeline-cache", "DIR",
                                              "Keep a GPU's compiled shaders in this folder."};

bool has_vulkan();

/// The best one, unless there is an index. An empty folder keeps no pipelines, and one that is missing is made.
ol::Device open_gpu(std::optional<int> index, const std::string& cache_folder);

/// The one that those two options give.
ol::Device open_device(const Arguments& arguments);

constexpr std::string_view place_name(ol::Place place) {
    if (place == ol::Place::Transfer) {
        return "transfer";
    }
    return place == ol::Place::Cpu ? "cpu" : "device";
}

}  // namespace cli
