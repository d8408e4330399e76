// Reads the characters of UTF-8 text.
#pragma once

#include <string_view>

#include "onnxlite/core/config.hpp"
#include "onnxlite/core/utf8.hpp"

namespace onnxlite::detail {

inline constexpr int32_t last_code_point = 0x10ffff;
inline constexpr int32_t replacement_code_point = 0xfffd;

/// Removes the first character of a text that is not empty. A byte that starts none counts as U+FFFD.
constexpr int32_t take_code_point(std::string_view& text) {
    const CodePoint first = first_code_point(text);
    text.remove_prefix(first.length);
    return first.is_valid ? static_cast<int32_t>(first.value) : replacement_code_point;
}

}  // namespace onnxlite::detail
