// Finds the name that a mistyped one was meant to be.
#pragma once

#include <string_view>

#include "onnxlite/core/error.hpp"

namespace onnxlite {
namespace detail {

inline constexpr size_t unrelated_names = std::string_view::npos;

constexpr bool same_but_for_case(char a, char b) {
    return a == b || ((a | 32) == (b | 32) && (a | 32) >= 'a' && (a | 32) <= 'z');
}

/// How many insertions, deletions, replacements and swaps of neighbours turn `a` into `b`.
ONNXLITE_COLD constexpr size_t edit_distance(std::string_view a, std::string_view b) {
    while (!a.empty() && !b.empty() && same_but_for_case(a.front(), b.front())) {
        a.remove_prefix(1);
        b.remove_prefix(1);
    }
    while (!a.empty() && !b.empty() && same_but_for_case(a.back(), b.back())) {
        a.remove_suffix(1);
        b.remove_suffix(1);
    }
    constexpr size_t longest = 63;  // Bounds the time, which is quadratic in what is left.
    if (a.size() > longest || b.size() > longest) {
        return unrelated_names;
    }
    const auto least = [](size_t x, size_t y) { return x < y ? x : y; };
    size_t rows[3][longest + 1] = {};
    for (size_t i = 0; i <= a.size(); ++i) {
        size_t* row = rows[i % 3];
        const size_t* above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= b.size(); ++j) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            const size_t replacing = above[j - 1] + (same_but_for_case(a[i - 1], b[j - 1]) ? 0 : 1);
            row[j] = least(replacing, least(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && same_but_for_case(a[i - 1], b[j - 2]) && same_but_for_case(a[i - 2], b[j - 1])) {
                row[j] = least(row[j], rows[(i + 1) % 3][j - 2] + 1);
            }
        }
    }
    return rows[a.size() % 3][b.size()];
}

/// Is offered names one by one and keeps the nearest. As a part of an `Error`, it is "; did you mean 'name'?", or
/// nothing if no name came near.
class Suggestion {
public:
    constexpr explicit Suggestion(std::string_view mistyped) : mistyped_(mistyped) {}

    ONNXLITE_COLD constexpr void offer(std::string_view name) {
        const size_t distance = name.empty() ? unrelated_names : distance_to(name);
        if (distance < distance_) {
            distance_ = distance;
            nearest_ = name;
        }
    }

    constexpr std::string_view nearest() const { return nearest_; }

    friend constexpr void describe(Error& error, const Suggestion& suggestion) {
        if (!suggestion.nearest_.empty()) {
            error.append("; did you mean ");
            error.append(Quoted{suggestion.nearest_});
            error.append("?");
        }
    }

private:
    /// Up to a third may be mistyped. A name that only begins or ends with the text comes after two slips.
    constexpr size_t distance_to(std::string_view name) const {
        const size_t size = mistyped_.size();
        const size_t gap = name.size() > size ? name.size() - size : size - name.size();
        const size_t allowed = (size + 1) / 3;
        const size_t slips = gap <= allowed ? edit_distance(mistyped_, name) : unrelated_names;
        const bool is_part = size >= 3 && (name.starts_with(mistyped_) || name.ends_with(mistyped_));
        constexpr size_t slip = 1000;
        if (is_part && slips > 2) {
            return 2 * slip + gap;
        }
        return slips <= allowed ? slips * slip + gap : unrelated_names;
    }

    std::string_view mistyped_;
    std::string_view nearest_;
    size_t distance_ = unrelated_names;
};

}  // namespace detail

/// The one of `names` that `mistyped` most likely stands for, or an empty view if none comes near. Case is ignored.
template <class Names>
constexpr std::string_view nearest_name(std::string_view mistyped, const Names& names) {
    detail::Suggestion suggestion(mistyped);
    for (const auto& name : names) {
        suggestion.offer(name);
    }
    return suggestion.nearest();
}

}  // namespace onnxlite
