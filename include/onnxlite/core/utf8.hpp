// Reads text as UTF-8, which a model's text need not be.
#pragma once

#include <bit>
#include <string_view>

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

struct CodePoint {
    uint32_t value = 0;  ///< The byte itself, if it begins no valid sequence.
    size_t length = 1;
    bool is_valid = true;
};

/// Decodes the UTF-8 at the start of `text`, which is not empty.
constexpr CodePoint first_code_point(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const auto length = static_cast<size_t>(std::countl_one(lead));
    const CodePoint invalid{lead, 1, false};
    if (length == 0) {
        return {lead};
    }
    if (length == 1 || length > 4 || length > text.size()) {
        return invalid;
    }
    uint32_t value = lead & (0x7fU >> length);
    for (const char byte : std::string_view(text.data() + 1, length - 1)) {
        if ((byte & 0xc0) != 0x80) {
            return invalid;
        }
        value = value << 6 | static_cast<uint32_t>(byte & 0x3f);
    }
    constexpr uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const bool is_surrogate = value >= 0xd800 && value < 0xe000;
    return value < least[length] || value > 0x10ffff || is_surrogate ? invalid : CodePoint{value, length};
}

/// Control characters, and the marks that break a line or reverse the direction of the text after them.
constexpr bool acts_on_display(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

}  // namespace onnxlite::detail
