// UTF-8, and the one-to-one case mappings of the Latin, Greek, Cyrillic, Armenian and Georgian alphabets.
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

/// Every `step`-th capital from `first` to `last` has its small letter `distance` further on.
struct CaseRange {
    uint16_t first;
    uint16_t last;
    int16_t distance;
    uint8_t step;

    constexpr bool has_capital(int32_t point) const {
        return point >= first && point <= last && (point - first) % step == 0;
    }
};

inline constexpr CaseRange case_ranges[] = {
    {0x41, 0x5a, 32, 1},     {0xc0, 0xd6, 32, 1},     {0xd8, 0xde, 32, 1},     {0x100, 0x12e, 1, 2},
    {0x132, 0x136, 1, 2},    {0x139, 0x147, 1, 2},    {0x14a, 0x176, 1, 2},    {0x178, 0x178, -121, 1},
    {0x179, 0x17d, 1, 2},    {0x18f, 0x18f, 202, 1},  {0x1a0, 0x1a4, 1, 2},    {0x1af, 0x1af, 1, 1},
    {0x1cd, 0x1db, 1, 2},    {0x1de, 0x1ee, 1, 2},    {0x1f8, 0x21e, 1, 2},    {0x222, 0x232, 1, 2},
    {0x386, 0x386, 38, 1},   {0x388, 0x38a, 37, 1},   {0x38c, 0x38c, 64, 1},   {0x38e, 0x38f, 63, 1},
    {0x391, 0x3a1, 32, 1},   {0x3a3, 0x3ab, 32, 1},   {0x3d8, 0x3ee, 1, 2},    {0x400, 0x40f, 80, 1},
    {0x410, 0x42f, 32, 1},   {0x460, 0x480, 1, 2},    {0x48a, 0x4be, 1, 2},    {0x4c0, 0x4c0, 15, 1},
    {0x4c1, 0x4cd, 1, 2},    {0x4d0, 0x52e, 1, 2},    {0x531, 0x556, 48, 1},   {0x10a0, 0x10c5, 7264, 1},
    {0x1e00, 0x1e94, 1, 2},  {0x1ea0, 0x1efe, 1, 2},  {0x1f08, 0x1f0f, -8, 1}, {0x1f18, 0x1f1d, -8, 1},
    {0x1f28, 0x1f2f, -8, 1}, {0x1f38, 0x1f3f, -8, 1}, {0x1f48, 0x1f4d, -8, 1}, {0x1f59, 0x1f5f, -8, 2},
    {0x1f68, 0x1f6f, -8, 1}, {0xff21, 0xff3a, 32, 1},
};

/// Neither mapping makes a character's UTF-8 longer.
ONNXLITE_NOINLINE constexpr int32_t to_small_letter(int32_t point) {
    for (const CaseRange& range : case_ranges) {
        if (point < range.first) {
            break;
        }
        if (range.has_capital(point)) {
            return point + range.distance;
        }
    }
    // The dotted capital I and the capital sharp s map one way only.
    return point == 0x130 ? 'i' : point == 0x1e9e ? 0xdf : point;
}

ONNXLITE_NOINLINE constexpr int32_t to_capital_letter(int32_t point) {
    for (const CaseRange& range : case_ranges) {
        if (range.has_capital(point - range.distance)) {
            return point - range.distance;
        }
        if (point < 0x80) {
            break;
        }
    }
    // So do the micro sign, the dotless i, the long s and the final sigma.
    return point == 0xb5 ? 0x39c : point == 0x131 ? 'I' : point == 0x17f ? 'S' : point == 0x3c2 ? 0x3a3 : point;
}

/// `out` has room for the text. Bytes that are not UTF-8 stay as they are.
constexpr std::string_view change_case(std::string_view text, bool to_capitals, char* out) {
    size_t size = 0;
    while (!text.empty()) {
        const char* from = text.data();
        const int32_t given = take_code_point(text);
        const int32_t point = to_capitals ? to_capital_letter(given) : to_small_letter(given);
        if (point == given) {
            while (from != text.data()) {
                out[size++] = *from++;
            }
            continue;
        }
        int following = point < 0x80 ? 0 : point < 0x800 ? 1 : 2;
        out[size++] = static_cast<char>((following == 0 ? 0 : following == 1 ? 0xc0 : 0xe0) | point >> (6 * following));
        while (following-- > 0) {
            out[size++] = static_cast<char>(0x80 | (point >> (6 * following) & 0x3f));
        }
    }
    return {out, size};
}

}  // namespace onnxlite::detail
