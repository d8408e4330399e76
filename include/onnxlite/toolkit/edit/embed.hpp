// Writes a model as a C++ header, for StaticExecutor.
#pragma once

#include <algorithm>
#include <string>

#include "onnxlite/toolkit/edit/document.hpp"

namespace onnxlite {
namespace detail {

inline constexpr std::string_view cpp_keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype "
    "default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int "
    "long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template "
    "this thread_local throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t "
    "while xor xor_eq ";

ONNXLITE_LAZY bool is_identifier(std::string_view name) {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    const auto is_allowed = [&](char c) { return c == '_' || is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z'); };
    const bool is_keyword = cpp_keywords.find(' ' + std::string(name) + ' ') != std::string_view::npos;
    return !name.empty() && !is_keyword && !is_digit(name[0]) && std::all_of(name.begin(), name.end(), is_allowed);
}

/// Every byte is escaped, so no text of the model can act as code. A literal compiles many times faster than a list.
ONNXLITE_LAZY void append_string_literal(std::string& out, std::string_view bytes) {
    constexpr size_t bytes_per_line = 28;
    for (size_t start = 0; start < bytes.size(); start += bytes_per_line) {
        out += "\n    \"";
        for (const char character : bytes.substr(start, bytes_per_line)) {
            const auto byte = static_cast<unsigned char>(character);
            out += {'\\', 'x', "0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
        }
        out += '"';
    }
}

}  // namespace detail

/// The text of a header that defines `name`, a `constexpr std::string_view` of the model's bytes. External data
/// is moved into them.
ONNXLITE_LAZY Result<std::string> to_header(const Model& model, std::string_view name) {
    if (!detail::is_identifier(name)) {
        return Error(ErrorCode::InvalidArgument, Quoted{name}, " is not a C++ identifier");
    }
    const Result<std::string> bytes = edit::Document(model).to_bytes();
    if (!bytes) {
        return bytes.error();
    }
    std::string text =
        "// An ONNX model, written by onnxlite embed.\n"
        "#pragma once\n\n"
        "#include <string_view>\n\n"
        "#ifdef __GNUC__\n"
        "#pragma GCC diagnostic push\n"
        "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
        "#endif\n\n"
        "inline constexpr char ";
    text.append(name).append("_onnx_bytes[] =");
    detail::append_string_literal(text, *bytes);
    text.append(";\n\n#ifdef __GNUC__\n#pragma GCC diagnostic pop\n#endif\n\ninline constexpr std::string_view ");
    text.append(name)
        .append("{")
        .append(name)
        .append("_onnx_bytes, sizeof ")
        .append(name)
        .append("_onnx_bytes - 1};\n");
    return text;
}

}  // namespace onnxlite
