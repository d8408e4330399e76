// Unicode's simple case mappings, which turn one letter into one other.
#pragma once

#include <span>

#include "onnxlite/ops/text/unicode.hpp"

namespace onnxlite::detail {

/// Every `step`-th capital from `first` to `last` has its small letter `distance` further on.
struct CaseRange {
    int32_t first;
    int32_t last;
    int32_t distance;
    int32_t step;

    constexpr bool has_capital(int32_t point) const {
        return point >= first && point <= last && (point - first) % step == 0;
    }
};

/// A letter whose other case does not map back to it, such as the final sigma.
struct OneWayCase {
    int32_t from;
    int32_t to;
};

inline constexpr CaseRange case_ranges[] = {
    {0x41, 0x5a, 32, 1},         {0xc0, 0xd6, 32, 1},         {0xd8, 0xde, 32, 1},         {0x100, 0x12e, 1, 2},
    {0x132, 0x136, 1, 2},        {0x139, 0x147, 1, 2},        {0x14a, 0x176, 1, 2},        {0x178, 0x178, -121, 1},
    {0x179, 0x17d, 1, 2},        {0x181, 0x181, 210, 1},      {0x182, 0x184, 1, 2},        {0x186, 0x186, 206, 1},
    {0x187, 0x187, 1, 1},        {0x189, 0x18a, 205, 1},      {0x18b, 0x18b, 1, 1},        {0x18e, 0x18e, 79, 1},
    {0x18f, 0x18f, 202, 1},      {0x190, 0x190, 203, 1},      {0x191, 0x191, 1, 1},        {0x193, 0x193, 205, 1},
    {0x194, 0x194, 207, 1},      {0x196, 0x196, 211, 1},      {0x197, 0x197, 209, 1},      {0x198, 0x198, 1, 1},
    {0x19c, 0x19c, 211, 1},      {0x19d, 0x19d, 213, 1},      {0x19f, 0x19f, 214, 1},      {0x1a0, 0x1a4, 1, 2},
    {0x1a6, 0x1a6, 218, 1},      {0x1a7, 0x1a7, 1, 1},        {0x1a9, 0x1a9, 218, 1},      {0x1ac, 0x1ac, 1, 1},
    {0x1ae, 0x1ae, 218, 1},      {0x1af, 0x1af, 1, 1},        {0x1b1, 0x1b2, 217, 1},      {0x1b3, 0x1b5, 1, 2},
    {0x1b7, 0x1b7, 219, 1},      {0x1b8, 0x1b8, 1, 1},        {0x1bc, 0x1bc, 1, 1},        {0x1c4, 0x1c4, 2, 1},
    {0x1c7, 0x1c7, 2, 1},        {0x1ca, 0x1ca, 2, 1},        {0x1cd, 0x1db, 1, 2},        {0x1de, 0x1ee, 1, 2},
    {0x1f1, 0x1f1, 2, 1},        {0x1f4, 0x1f4, 1, 1},        {0x1f6, 0x1f6, -97, 1},      {0x1f7, 0x1f7, -56, 1},
    {0x1f8, 0x21e, 1, 2},        {0x220, 0x220, -130, 1},     {0x222, 0x232, 1, 2},        {0x23a, 0x23a, 10795, 1},
    {0x23b, 0x23b, 1, 1},        {0x23d, 0x23d, -163, 1},     {0x23e, 0x23e, 10792, 1},    {0x241, 0x241, 1, 1},
    {0x243, 0x243, -195, 1},     {0x244, 0x244, 69, 1},       {0x245, 0x245, 71, 1},       {0x246, 0x24e, 1, 2},
    {0x370, 0x372, 1, 2},        {0x376, 0x376, 1, 1},        {0x37f, 0x37f, 116, 1},      {0x386, 0x386, 38, 1},
    {0x388, 0x38a, 37, 1},       {0x38c, 0x38c, 64, 1},       {0x38e, 0x38f, 63, 1},       {0x391, 0x3a1, 32, 1},
    {0x3a3, 0x3ab, 32, 1},       {0x3cf, 0x3cf, 8, 1},        {0x3d8, 0x3ee, 1, 2},        {0x3f7, 0x3f7, 1, 1},
    {0x3f9, 0x3f9, -7, 1},       {0x3fa, 0x3fa, 1, 1},        {0x3fd, 0x3ff, -130, 1},     {0x400, 0x40f, 80, 1},
    {0x410, 0x42f, 32, 1},       {0x460, 0x480, 1, 2},        {0x48a, 0x4be, 1, 2},        {0x4c0, 0x4c0, 15, 1},
    {0x4c1, 0x4cd, 1, 2},        {0x4d0, 0x52e, 1, 2},        {0x531, 0x556, 48, 1},       {0x10a0, 0x10c5, 7264, 1},
    {0x10c7, 0x10c7, 7264, 1},   {0x10cd, 0x10cd, 7264, 1},   {0x13a0, 0x13ef, 38864, 1},  {0x13f0, 0x13f5, 8, 1},
    {0x1c90, 0x1cba, -3008, 1},  {0x1cbd, 0x1cbf, -3008, 1},  {0x1e00, 0x1e94, 1, 2},      {0x1ea0, 0x1efe, 1, 2},
    {0x1f08, 0x1f0f, -8, 1},     {0x1f18, 0x1f1d, -8, 1},     {0x1f28, 0x1f2f, -8, 1},     {0x1f38, 0x1f3f, -8, 1},
    {0x1f48, 0x1f4d, -8, 1},     {0x1f59, 0x1f5f, -8, 2},     {0x1f68, 0x1f6f, -8, 1},     {0x1f88, 0x1f8f, -8, 1},
    {0x1f98, 0x1f9f, -8, 1},     {0x1fa8, 0x1faf, -8, 1},     {0x1fb8, 0x1fb9, -8, 1},     {0x1fba, 0x1fbb, -74, 1},
    {0x1fbc, 0x1fbc, -9, 1},     {0x1fc8, 0x1fcb, -86, 1},    {0x1fcc, 0x1fcc, -9, 1},     {0x1fd8, 0x1fd9, -8, 1},
    {0x1fda, 0x1fdb, -100, 1},   {0x1fe8, 0x1fe9, -8, 1},     {0x1fea, 0x1feb, -112, 1},   {0x1fec, 0x1fec, -7, 1},
    {0x1ff8, 0x1ff9, -128, 1},   {0x1ffa, 0x1ffb, -126, 1},   {0x1ffc, 0x1ffc, -9, 1},     {0x2132, 0x2132, 28, 1},
    {0x2160, 0x216f, 16, 1},     {0x2183, 0x2183, 1, 1},      {0x24b6, 0x24cf, 26, 1},     {0x2c00, 0x2c2f, 48, 1},
    {0x2c60, 0x2c60, 1, 1},      {0x2c62, 0x2c62, -10743, 1}, {0x2c63, 0x2c63, -3814, 1},  {0x2c64, 0x2c64, -10727, 1},
    {0x2c67, 0x2c6b, 1, 2},      {0x2c6d, 0x2c6d, -10780, 1}, {0x2c6e, 0x2c6e, -10749, 1}, {0x2c6f, 0x2c6f, -10783, 1},
    {0x2c70, 0x2c70, -10782, 1}, {0x2c72, 0x2c72, 1, 1},      {0x2c75, 0x2c75, 1, 1},      {0x2c7e, 0x2c7f, -10815, 1},
    {0x2c80, 0x2ce2, 1, 2},      {0x2ceb, 0x2ced, 1, 2},      {0x2cf2, 0x2cf2, 1, 1},      {0xa640, 0xa66c, 1, 2},
    {0xa680, 0xa69a, 1, 2},      {0xa722, 0xa72e, 1, 2},      {0xa732, 0xa76e, 1, 2},      {0xa779, 0xa77b, 1, 2},
    {0xa77d, 0xa77d, -35332, 1}, {0xa77e, 0xa786, 1, 2},      {0xa78b, 0xa78b, 1, 1},      {0xa78d, 0xa78d, -42280, 1},
    {0xa790, 0xa792, 1, 2},      {0xa796, 0xa7a8, 1, 2},      {0xa7aa, 0xa7aa, -42308, 1}, {0xa7ab, 0xa7ab, -42319, 1},
    {0xa7ac, 0xa7ac, -42315, 1}, {0xa7ad, 0xa7ad, -42305, 1}, {0xa7ae, 0xa7ae, -42308, 1}, {0xa7b0, 0xa7b0, -42258, 1},
    {0xa7b1, 0xa7b1, -42282, 1}, {0xa7b2, 0xa7b2, -42261, 1}, {0xa7b3, 0xa7b3, 928, 1},    {0xa7b4, 0xa7c2, 1, 2},
    {0xa7c4, 0xa7c4, -48, 1},    {0xa7c5, 0xa7c5, -42307, 1}, {0xa7c6, 0xa7c6, -35384, 1}, {0xa7c7, 0xa7c9, 1, 2},
    {0xa7d0, 0xa7d0, 1, 1},      {0xa7d6, 0xa7d8, 1, 2},      {0xa7f5, 0xa7f5, 1, 1},      {0xff21, 0xff3a, 32, 1},
    {0x10400, 0x10427, 40, 1},   {0x104b0, 0x104d3, 40, 1},   {0x10570, 0x1057a, 39, 1},   {0x1057c, 0x1058a, 39, 1},
    {0x1058c, 0x10592, 39, 1},   {0x10594, 0x10595, 39, 1},   {0x10c80, 0x10cb2, 64, 1},   {0x118a0, 0x118bf, 32, 1},
    {0x16e40, 0x16e5f, 32, 1},   {0x1e900, 0x1e921, 34, 1},
};
inline constexpr OneWayCase one_way_to_small[] = {
    {0x130, 0x69},  {0x1c5, 0x1c6}, {0x1c8, 0x1c9},  {0x1cb, 0x1cc}, {0x1f2, 0x1f3},
    {0x3f4, 0x3b8}, {0x1e9e, 0xdf}, {0x2126, 0x3c9}, {0x212a, 0x6b}, {0x212b, 0xe5},
};
inline constexpr OneWayCase one_way_to_capital[] = {
    {0xb5, 0x39c},    {0x131, 0x49},    {0x17f, 0x53},   {0x1c5, 0x1c4},  {0x1c8, 0x1c7},  {0x1cb, 0x1ca},
    {0x1f2, 0x1f1},   {0x345, 0x399},   {0x3c2, 0x3a3},  {0x3d0, 0x392},  {0x3d1, 0x398},  {0x3d5, 0x3a6},
    {0x3d6, 0x3a0},   {0x3f0, 0x39a},   {0x3f1, 0x3a1},  {0x3f5, 0x395},  {0x1c80, 0x412}, {0x1c81, 0x414},
    {0x1c82, 0x41e},  {0x1c83, 0x421},  {0x1c84, 0x422}, {0x1c85, 0x422}, {0x1c86, 0x42a}, {0x1c87, 0x462},
    {0x1c88, 0xa64a}, {0x1e9b, 0x1e60}, {0x1fbe, 0x399},
};

constexpr int32_t map_one_way(const auto& cases, int32_t point) {
    for (const OneWayCase& one : cases) {
        if (one.from >= point) {
            return one.from == point ? one.to : point;
        }
    }
    return point;
}

ONNXLITE_NOINLINE constexpr int32_t to_small_letter(int32_t point) {
    for (const CaseRange& range : case_ranges) {
        if (point < range.first) {
            break;
        }
        if (range.has_capital(point)) {
            return point + range.distance;
        }
    }
    return map_one_way(one_way_to_small, point);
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
    return map_one_way(one_way_to_capital, point);
}

/// All that a locale changes: Turkish and Azerbaijani pair i with a dotted capital, and "C" knows only ASCII.
enum class CaseRules : uint8_t { Unicode, Turkic, Ascii };

constexpr CaseRules case_rules_of(std::string_view locale) {
    const std::string_view language = locale.substr(0, locale.find_first_of("_-.@"));
    if (language == "tr" || language == "az" || language == "Turkish") {
        return CaseRules::Turkic;
    }
    return locale == "C" || locale == "POSIX" ? CaseRules::Ascii : CaseRules::Unicode;
}

constexpr int32_t change_case(int32_t point, bool to_capitals, CaseRules rules) {
    if (rules == CaseRules::Ascii && point >= 0x80) {
        return point;
    }
    if (rules == CaseRules::Turkic && point == (to_capitals ? 'i' : 'I')) {
        return to_capitals ? 0x130 : 0x131;
    }
    return to_capitals ? to_capital_letter(point) : to_small_letter(point);
}

/// `out` has room for twice the text. Bytes that are not UTF-8 stay as they are.
constexpr std::string_view change_case(std::string_view text, bool to_capitals, CaseRules rules, char* out) {
    constexpr int32_t leading_bits[] = {0, 0xc0, 0xe0, 0xf0};
    size_t size = 0;
    while (!text.empty()) {
        const char* from = text.data();
        const int32_t given = take_code_point(text);
        const int32_t point = change_case(given, to_capitals, rules);
        if (point == given) {
            while (from != text.data()) {
                out[size++] = *from++;
            }
            continue;
        }
        int following = int{point >= 0x80} + int{point >= 0x800} + int{point >= 0x10000};
        out[size++] = static_cast<char>(leading_bits[following] | point >> (6 * following));
        while (following-- > 0) {
            out[size++] = static_cast<char>(0x80 | (point >> (6 * following) & 0x3f));
        }
    }
    return {out, size};
}

}  // namespace onnxlite::detail
