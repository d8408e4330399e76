// Makes text from a model safe to show. A model may hold any bytes in its names.
#pragma once

#include <string>
#include <string_view>

#include "onnxlite/core/config.hpp"
#include "onnxlite/core/utf8.hpp"

namespace onnxlite {
namespace detail {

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
