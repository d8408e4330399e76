// Makes text from a model safe to show. A model may hold any bytes in its names.
#pragma once

#include <string>
#include <string_view>

#include "onnxlite/core/config.hpp"

namespace onnxlite {
namespace detail {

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
    for (const char byte : text.substr(1, length - 1)) {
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

ONNXLITE_LAZY void append_hex(std::string& out, const char* prefix, uint32_t value, int digits) {
    out += prefix;
    while (digits-- > 0) {
        out += "0123456789abcdef"[(value >> (4 * digits)) & 15];
    }
}

}  // namespace detail

/// One line that a terminal only shows: control characters and bytes that are not UTF-8 become `\xNN` or `\uNNNN`.
ONNXLITE_LAZY std::string escape_for_terminal(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const detail::CodePoint code = detail::first_code_point(text);
        if (code.is_valid && !detail::acts_on_display(code.value)) {
            out += text.substr(0, code.length);
        } else if (code.length == 1) {
            detail::append_hex(out, "\\x", code.value, 2);
        } else {
            detail::append_hex(out, "\\u", code.value, 4);
        }
        text.remove_prefix(code.length);
    }
    return out;
}

/// A JSON string with its quotes, also safe in a terminal and inside an HTML script element.
/// A byte that is not UTF-8 becomes U+FFFD.
ONNXLITE_LAZY std::string quote_for_json(std::string_view text) {
    std::string out = "\"";
    while (!text.empty()) {
        const detail::CodePoint code = detail::first_code_point(text);
        if (!code.is_valid || detail::acts_on_display(code.value) || code.value == '<') {
            detail::append_hex(out, "\\u", code.is_valid ? code.value : 0xfffd, 4);
        } else {
            out += code.value == '"' || code.value == '\\' ? "\\" : "";
            out += text.substr(0, code.length);
        }
        text.remove_prefix(code.length);
    }
    return out + '"';
}

}  // namespace onnxlite
