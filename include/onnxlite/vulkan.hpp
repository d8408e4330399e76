// Runs models on a GPU. It needs Vulkan's headers, and nothing to link. Only the file that opens a device includes it.
#pragma once

#include "onnxlite/platform/hide_macros.inl"

#include "onnxlite/backends/vulkan/devices.hpp"
#include "onnxlite/run.hpp"

#include "onnxlite/platform/restore_macros.inl"
