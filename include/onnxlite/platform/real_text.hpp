// Real numbers to and from text where the standard library has no to_chars and from_chars for them: libc++ lacks the
// second before version 20, and on macOS before 13.3 the first too.
//
// printf and strtod round correctly, but take the decimal point from the locale. So the point that printf writes is
// skipped, and strtod is given whole digits and an exponent.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string_view>
#include <type_traits>

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

/// The room that every `write_` function needs. It limits fixed notation to sizes from 1e-16 to 1e32.
inline constexpr size_t longest_number_text = 40;

enum class Notation : uint8_t { Fixed, Scientific, Shorter };

namespace real_text {

constexpr bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/// `digits` times ten to the `exponent`.
struct Decimal {
    unsigned long long digits = 0;
    int exponent = 0;
};

template <class Real>
Real value_of(Decimal decimal) {
    char text[longest_number_text];
    std::snprintf(text, sizeof text, "%llue%d", decimal.digits, decimal.exponent);
    if constexpr (std::is_same_v<Real, float>) {
        return std::strtof(text, nullptr);
    } else {
        return std::strtod(text, nullptr);
    }
}

inline Decimal rounded_to(double size, int digit_count) {
    char text[longest_number_text];
    std::snprintf(text, sizeof text, "%.*e", digit_count - 1, size);
    Decimal decimal;
    const char* at = text;
    for (; *at != 'e'; ++at) {
        decimal.digits = is_digit(*at) ? decimal.digits * 10 + static_cast<unsigned>(*at - '0') : decimal.digits;
    }
    decimal.exponent = static_cast<int>(std::strtol(at + 1, nullptr, 10)) - (digit_count - 1);
    return decimal;
}

/// The fewest digits that read back as `size`, perhaps with zeros after them.
template <class Real>
Decimal fewest_digits(Real size) {
    using Limits = std::numeric_limits<Real>;
    for (int count = size >= Limits::min() ? Limits::digits10 : 1;; ++count) {
        const Decimal nearest = rounded_to(size, count);
        if (count == Limits::max_digits10 || value_of<Real>(nearest) == size) {
            return nearest;
        }
        // The gap above a power of two is twice the one below, so there a decimal that is further away may do.
        const Decimal above{nearest.digits + 1, nearest.exponent};
        if (value_of<Real>(above) == size) {
            return above;
        }
    }
}

/// With `point` of the digits before the point, which may be none or fewer.
inline char* write_fraction(char* out, std::string_view digits, int point) {
    const auto whole = static_cast<size_t>(std::max(point, 0));
    out = whole == 0 ? std::fill_n(out, 1, '0') : out + digits.copy(out, whole);
    out = std::fill_n(out, whole < digits.size() ? 1 : 0, '.');
    out = std::fill_n(out, std::max(-point, 0), '0');
    return out + digits.copy(out, digits.size(), whole);
}

/// The same text as std::to_chars.
template <class Real>
char* write(char* out, Real number, Notation notation) {
    const char* const limit = out + longest_number_text;
    const auto room = [&] { return static_cast<size_t>(limit - out); };
    out = std::fill_n(out, std::signbit(number) ? 1 : 0, '-');
    const Real size = std::abs(number);
    if (!std::isfinite(size)) {
        return std::copy_n(std::isnan(size) ? "nan" : "inf", 3, out);
    }
    Decimal decimal = fewest_digits(size);
    for (; decimal.digits != 0 && decimal.digits % 10 == 0; decimal.digits /= 10) {
        ++decimal.exponent;
    }
    char text[longest_number_text];
    const int count = std::snprintf(text, sizeof text, "%llu", decimal.digits);
    const std::string_view digits(text, static_cast<size_t>(count));
    const int point = count + decimal.exponent;
    const int fixed_length = decimal.exponent >= 0 ? point : std::max(point, 1) + 1 - decimal.exponent;
    const int scientific_length = count + (count > 1 ? 5 : 4);
    if (notation == Notation::Scientific || (notation == Notation::Shorter && scientific_length < fixed_length)) {
        out = write_fraction(out, digits, 1);
        return out + std::snprintf(out, room(), "e%+03d", point - 1);
    }
    if (decimal.exponent >= 0) {  // A whole number shows its true digits, and not zeros after the fewest.
        return out + std::snprintf(out, room(), "%.0f", static_cast<double>(size));
    }
    return write_fraction(out, digits, point);
}

/// Removes `word`, in either case, from the start of the text.
constexpr bool take(std::string_view& text, std::string_view word) {
    for (size_t i = 0; i < word.size(); ++i) {
        if (i == text.size() || (text[i] >= 'A' && text[i] <= 'Z' ? text[i] + ('a' - 'A') : text[i]) != word[i]) {
            return false;
        }
    }
    text.remove_prefix(word.size());
    return true;
}

/// Whether the sign that it removes, if any, is a minus.
constexpr bool take_sign(std::string_view& text) {
    return !take(text, "+") && take(text, "-");
}

/// What follows the digits: nothing, or `mark` and a whole number.
constexpr bool read_exponent(std::string_view text, std::string_view mark, int64_t& exponent) {
    if (!take(text, mark)) {
        return text.empty();
    }
    const int sign = take_sign(text) ? -1 : 1;
    constexpr int64_t beyond_any_text = int64_t{1} << 56;
    int64_t size = 0;
    for (const char digit : text) {
        size = std::min(size * 10 + (digit - '0'), beyond_any_text);
        if (!is_digit(digit)) {
            return false;
        }
    }
    exponent = sign * size;
    return !text.empty();
}

/// Digits with or without a point and an exponent, in base 10 or, after "0x", in base 16.
inline bool read_finite(std::string_view text, double& size) {
    const bool is_hex = take(text, "0x");
    const std::string_view mantissa =
        text.substr(0, text.find_first_not_of(is_hex ? ".0123456789abcdefABCDEF" : ".0123456789"));
    const size_t point = mantissa.find('.');
    int64_t exponent = 0;
    if (mantissa.empty() || mantissa == "." || point != mantissa.rfind('.') ||
        !read_exponent(text.substr(mantissa.size()), is_hex ? "p" : "e", exponent)) {
        return false;
    }
    // No point halfway between two doubles has this many digits, so of the later ones it only matters if all are 0.
    constexpr int64_t most_digits = 800;
    char plain[most_digits + longest_number_text] = "0x0";
    char* const digits = plain + 3;
    int64_t count = 0;
    int64_t places = point == std::string_view::npos ? 0 : -static_cast<int64_t>(mantissa.size() - point - 1);
    for (const char digit : mantissa.substr(std::min(mantissa.find_first_not_of("0."), mantissa.size()))) {
        if (digit != '.' && count < most_digits) {
            digits[count++] = digit;
        } else if (digit != '.') {
            digits[count - 1] = digit != '0' ? '1' : digits[count - 1];
            ++places;
        }
    }
    exponent = std::clamp<int64_t>(exponent + places * (is_hex ? 4 : 1), -9999, 9999);
    std::snprintf(digits + count, 16, "%c%d", is_hex ? 'p' : 'e', static_cast<int>(exponent));
    size = std::strtod(is_hex ? plain : plain + 2, nullptr);
    return true;
}

/// What strtod takes in the "C" locale, without blanks. All of the text has to be the number.
inline bool read(std::string_view text, double& number) {
    const double sign = take_sign(text) ? -1 : 1;
    bool is_number = false;
    if (take(text, "infinity") || take(text, "inf")) {
        number = std::numeric_limits<double>::infinity();
        is_number = text.empty();
    } else if (take(text, "nan")) {
        number = std::numeric_limits<double>::quiet_NaN();
        is_number = text.empty() || (text.starts_with('(') && text.find(')') == text.size() - 1);
    } else {
        is_number = read_finite(text, number);
    }
    number = std::copysign(number, sign);
    return is_number;
}

}  // namespace real_text
}  // namespace onnxlite::detail
