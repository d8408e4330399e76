// Numbers to and from text, the same in every locale and with every standard library. The `write_` functions take
// room for `longest_number_text` characters, and return the end of what they wrote.
#pragma once

#include <charconv>
#include <concepts>

#include "onnxlite/platform/real_text.hpp"

namespace onnxlite::detail {

/// The fewest digits that read back as the same number.
template <std::floating_point Real>
char* write_real(char* out, Real number, Notation notation) {
#ifdef __cpp_lib_to_chars
    char* const end = out + longest_number_text;
    const auto format = notation == Notation::Fixed ? std::chars_format::fixed : std::chars_format::scientific;
    return (notation == Notation::Shorter ? std::to_chars(out, end, number) : std::to_chars(out, end, number, format))
        .ptr;
#else
    return real_text::write(out, number, notation);
#endif
}

template <class Number>
char* write_number(char* out, Number number) {
    if constexpr (std::floating_point<Number>) {
        return write_real(out, number, Notation::Shorter);
    } else {
        return std::to_chars(out, out + longest_number_text, number).ptr;
    }
}

/// With exactly `decimals` digits after the point.
inline char* write_rounded(char* out, double number, int decimals) {
    std::snprintf(out, longest_number_text, "%.*f", decimals, number);
    const std::string_view text(out);
    if (decimals == 0 || !std::isfinite(number)) {
        return out + text.size();
    }
    // The locale's point may take several bytes.
    char* const point = out + std::min(text.find_first_not_of("-0123456789"), text.size());
    *point = '.';
    const auto count = static_cast<size_t>(decimals);
    return std::char_traits<char>::move(point + 1, out + text.size() - count, count) + count;
}

/// All of the text has to be the number.
template <std::integral Integer>
bool read_number(std::string_view text, Integer& number) {
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number);
    return status == std::errc() && end == text.data() + text.size();
}

/// A number beyond the range of a double becomes infinity or zero.
inline bool read_number(std::string_view text, double& number) {
#ifdef __cpp_lib_to_chars
    // This is quicker, but refuses those, a plus sign and base 16.
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (status == std::errc() && end == text.data() + text.size()) {
        return true;
    }
#endif
    return real_text::read(text, number);
}

}  // namespace onnxlite::detail
