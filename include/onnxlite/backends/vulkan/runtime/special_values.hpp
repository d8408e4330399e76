// A driver may assume that a shader meets no infinity and no NaN, unless the shader says otherwise. Ours meet infinity
// in every maximum and every mask. GLSL cannot say that, and not every device can promise it, so it is added at load.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace onnxlite::detail::gpu {

inline constexpr const char* float_controls_extension = "VK_KHR_shader_float_controls";

/// A module of SPIR-V with one entry point, which then has the mode SignedZeroInfNanPreserve for floats of 32 bits.
inline std::vector<uint32_t> keeping_special_values(std::span<const uint32_t> words) {
    // The first word of an instruction has its length in the upper half, and its operation in the lower.
    constexpr uint32_t extension = 10, entry_point = 15, execution_mode = 16, capability = 17;
    constexpr uint32_t preserve_capability = 4466, preserve_mode = 4461;
    constexpr size_t header_words = 5;
    // "SPV_KHR_float_controls", with the first letter in the lowest byte.
    constexpr uint32_t name[] = {0x5F565053, 0x5F52484B, 0x616F6C66, 0x6F635F74, 0x6F72746E, 0x0000736C};
    std::vector<uint32_t> made(words.begin(), words.begin() + header_words);
    bool is_declared = false;
    for (words = words.subspan(header_words); !words.empty(); words = words.subspan(words[0] >> 16)) {
        const uint32_t operation = words[0] & 0xFFFF;
        if (operation != capability && !std::exchange(is_declared, true)) {
            made.insert(made.end(), {2 << 16 | capability, preserve_capability, 7 << 16 | extension});
            made.insert(made.end(), std::begin(name), std::end(name));
        }
        made.insert(made.end(), words.begin(), words.begin() + (words[0] >> 16));
        if (operation == entry_point) {
            made.insert(made.end(), {4 << 16 | execution_mode, words[2], preserve_mode, 32});
        }
    }
    return made;
}

}  // namespace onnxlite::detail::gpu
