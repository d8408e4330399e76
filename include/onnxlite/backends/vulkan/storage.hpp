// What shaders know of an element's type, and the objections to the types that they lack.
#pragma once

#include "onnxlite/backends/vulkan/operator.hpp"

namespace onnxlite::detail::gpu {

/// As shaders/storage.glsl has them.
enum class Storage : uint8_t { Float, Int32, UInt32, Int64, UInt64 };

/// A double counts as two words, which a shader can only move.
constexpr Storage storage_of(DataType type) {
    if (element_size(type) == 8) {
        return type == DataType::Int64 ? Storage::Int64 : Storage::UInt64;
    }
    return is_real(type) ? Storage::Float : is_signed_integer(type) ? Storage::Int32 : Storage::UInt32;
}

constexpr int64_t words_of(DataType type) {
    return device_size_of(type) / 4;
}

/// For a specialisation constant, or a `bool` among the parameters.
template <class Choice>
    requires std::is_enum_v<Choice> || std::is_same_v<Choice, bool>
constexpr uint32_t code_of(Choice choice) {
    return static_cast<uint32_t>(choice);
}

/// The low word comes first.
constexpr std::array<uint32_t, 2> two_words(uint64_t number) {
    return {static_cast<uint32_t>(number), static_cast<uint32_t>(number >> 32)};
}

inline const char* needs_floats(const Rewriter& node) {
    return node.input().type == DataType::Float ? nullptr : "the device computes it only on floats";
}

inline const char* needs_no_doubles(const Rewriter& node) {
    const bool has_doubles = node.input().type == DataType::Double || node.info(node.out()).type == DataType::Double;
    return has_doubles ? "the device does not compute on doubles" : nullptr;
}

}  // namespace onnxlite::detail::gpu
