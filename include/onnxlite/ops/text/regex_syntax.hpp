// The characters and classes of RE2's syntax. Unicode classes (\p) and single bytes (\C) are refused.
#pragma once

#include "onnxlite/core/error.hpp"
#include "onnxlite/core/vector.hpp"
#include "onnxlite/ops/text/unicode.hpp"

namespace onnxlite::detail {

/// Reads a pattern from the front. Sets of characters go to `ranges`, as pairs of a first and a last code point.
class RegexReader {
public:
    constexpr explicit RegexReader(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

    Vector<int32_t> ranges;
    const char* fault = nullptr;

    constexpr size_t offset() const { return pattern_.size() - rest_.size(); }

protected:
    constexpr bool refuse(const char* reason) {
        fault = reason;
        return false;
    }

    ONNXLITE_NOINLINE constexpr bool take(std::string_view prefix) {
        const bool is_there = rest_.starts_with(prefix);
        rest_.remove_prefix(is_there ? prefix.size() : 0);
        return is_there;
    }

    /// Up to `most` digits; -1 if there is none.
    constexpr int32_t take_number(int base, int most) {
        int32_t number = -1;
        for (; most > 0 && !rest_.empty(); --most) {
            const char c = rest_[0];
            const char small = static_cast<char>(c | 0x20);
            const int digit = c >= '0' && c <= '9' ? c - '0' : small >= 'a' && small <= 'f' ? small - 'a' + 10 : base;
            if (digit >= base) {
                break;
            }
            number = number > last_code_point ? number : (number < 0 ? 0 : number) * base + digit;
            rest_.remove_prefix(1);
        }
        return number;
    }

    ONNXLITE_NOINLINE constexpr void add_range(int32_t first, int32_t last) {
        ranges.push_back(first);
        ranges.push_back(last);
    }

    /// `\d`, `\s`, `\w` or their complements, if one is next.
    ONNXLITE_COLD constexpr bool take_perl_class(bool ignores_case) {
        const char letter = rest_.size() > 1 && rest_[0] == '\\' ? rest_[1] : ' ';
        const char small = static_cast<char>(letter | 0x20);
        if (small != 'd' && small != 's' && small != 'w') {
            return false;
        }
        rest_.remove_prefix(2);
        add_class(small == 'd' ? "09" : small == 's' ? "\t\n\f\r  " : "09AZ__az", letter != small, ignores_case);
        return true;
    }

    /// A character, which may be escaped.
    ONNXLITE_COLD constexpr bool read_character(int32_t& point) {
        if (!take("\\")) {
            point = take_code_point(rest_);
            return true;
        }
        if (rest_.empty()) {
            return refuse("a backslash ends it");
        }
        const char c = rest_[0];
        if (c >= '0' && c <= '9') {
            const size_t start = offset();
            point = take_number(8, 3);
            return c == '0' || offset() > start + 1 || refuse("RE2 has no back references");
        }
        rest_.remove_prefix(1);
        if (c == 'x') {
            return read_hexadecimal(point);
        }
        const size_t control = std::string_view("aftnrv").find(c);
        point = control != std::string_view::npos ? "\a\f\t\n\r\v"[control] : c;
        if (c == 'p' || c == 'P' || c == 'C') {
            return refuse("\\p, \\P and \\C are not supported");
        }
        const bool is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
        return control != std::string_view::npos || (!is_letter && (c & 0x80) == 0) || refuse("unknown escape");
    }

    /// What follows `[` or `[^`, up to and including the `]`.
    constexpr bool read_bracket(bool ignores_case) {
        do {
            if (rest_.empty()) {
                return refuse("missing ]");
            }
            if (!take_perl_class(ignores_case) && !read_bracket_item(ignores_case)) {
                return false;
            }
        } while (!take("]"));
        return true;
    }

    std::string_view pattern_;
    std::string_view rest_;

private:
    constexpr bool read_hexadecimal(int32_t& point) {
        const size_t start = offset();
        const bool is_braced = take("{");
        point = take_number(16, is_braced ? 16 : 2);
        const bool is_whole = is_braced ? take("}") : offset() == start + 2;
        return (is_whole && point >= 0 && point <= last_code_point) || refuse("malformed \\x escape");
    }

    constexpr bool read_bracket_item(bool ignores_case) {
        const size_t name_end = rest_.starts_with("[:") ? rest_.find(":]", 2) : std::string_view::npos;
        if (name_end != std::string_view::npos) {
            return read_named_class(ignores_case);
        }
        int32_t first = 0;
        if (!read_character(first)) {
            return false;
        }
        int32_t last = first;
        if (rest_.size() > 1 && rest_[1] != ']' && take("-") && !read_character(last)) {
            return false;
        }
        add_range(first, last);
        return first <= last || refuse("a range runs backwards");
    }

    ONNXLITE_COLD constexpr bool read_named_class(bool ignores_case) {
        using namespace std::string_view_literals;
        constexpr std::string_view classes[][2] = {
            {"alnum:]", "09AZaz"},
            {"alpha:]", "AZaz"},
            {"ascii:]", "\0\x7f"sv},
            {"blank:]", "\t\t  "},
            {"cntrl:]", "\0\x1f\x7f\x7f"sv},
            {"digit:]", "09"},
            {"graph:]", "!~"},
            {"lower:]", "az"},
            {"print:]", " ~"},
            {"punct:]", "!/:@[`{~"},
            {"space:]", "\t\r  "},
            {"upper:]", "AZ"},
            {"word:]", "09AZ__az"},
            {"xdigit:]", "09AFaf"},
        };
        take("[:");
        const bool is_negated = take("^");
        for (const auto& [name, pairs] : classes) {
            if (take(name)) {
                add_class(pairs, is_negated, ignores_case);
                return true;
            }
        }
        return refuse("unknown character class");
    }

    /// `pairs` are ascending ranges. Where case is ignored, it is so before the class is negated.
    constexpr void add_class(std::string_view pairs, bool is_negated, bool ignores_case) {
        pairs = ignores_case && (pairs == "az" || pairs == "AZ") ? "AZaz" : pairs;
        int32_t next = 0;
        for (size_t i = 0; i < pairs.size(); i += 2) {
            add_range(is_negated ? next : pairs[i], is_negated ? pairs[i] - 1 : pairs[i + 1]);
            next = pairs[i + 1] + 1;
        }
        if (is_negated) {
            add_range(next, last_code_point);
        }
    }
};

}  // namespace onnxlite::detail
