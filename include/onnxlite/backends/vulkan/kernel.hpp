// Kernel: a shader with the constants that specialise it. Each distinct one is a pipeline that the driver compiles.
#pragma once

#include <span>
#include <vector>

#include "onnxlite/backends/vulkan/facts.hpp"
#include "onnxlite/ops/loops/epilogue.hpp"

namespace onnxlite::detail::gpu {

/// scripts/compile_shaders.py writes these into spirv/.
struct Shader {
    const char* name = "";
    std::span<const uint32_t> words = {};
};

/// Constants are for what changes the code, such as a tile or a mode. A tensor's sizes belong in the parameters of a
/// dispatch, so that layers and shapes share pipelines.
struct Kernel {
    /// The ids of the constants, as shaders/common.glsl and shaders/epilogue.glsl have them. The first are `threads`.
    static constexpr uint32_t first_constant_id = 3;
    static constexpr uint32_t first_epilogue_id = 100;

    const Shader* shader = nullptr;
    Triple threads = {64, 1, 1};
    std::vector<uint32_t> constants = {};

    /// Only the operations count. Their numbers go into the parameters, as `EpilogueNumbers`.
    Epilogue epilogue = {};
};

/// In a shader it is `vec4 epilogue[3]`.
struct EpilogueNumbers {
    std::array<float, size_t{2} * Epilogue::capacity> numbers = {};

    EpilogueNumbers() = default;

    EpilogueNumbers(const Epilogue& epilogue) {
        for (size_t i = 0; i < epilogue.steps.size(); ++i) {
            numbers[2 * i] = epilogue.steps[i].a;
            numbers[2 * i + 1] = epilogue.steps[i].b;
        }
    }
};

}  // namespace onnxlite::detail::gpu
