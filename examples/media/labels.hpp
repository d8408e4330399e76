// The names of a classifier's classes, and the classes with the highest scores.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "files.hpp"

namespace media {

/// One label a line, in UTF-8. Blank lines at the end are dropped; any other is a class without a name.
inline std::vector<std::string> decode_labels(std::string_view text) {
    if (text.find('\0') != std::string_view::npos) {
        throw std::runtime_error("it is not UTF-8 text; if it is UTF-16, save it again as UTF-8");
    }
    text.remove_prefix(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
    text = text.substr(0, text.find_last_not_of(" \t\r\n\x1a") + 1);
    std::vector<std::string> labels;
    while (!text.empty()) {
        const size_t end = std::min(text.find_first_of("\r\n"), text.size());
        std::string& label = labels.emplace_back(text.substr(0, end));
        label.erase(label.find_last_not_of(" \t") + 1);
        label.erase(0, label.find_first_not_of(" \t"));
        text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    }
    return labels;
}

inline std::vector<std::string> read_labels(const std::string& path) {
    return decode_file(path, decode_labels);
}

/// The places of the `count` highest scores, from the top. Equal scores keep their order, and NaN comes last.
template <class Score>
std::vector<size_t> best_classes(std::span<const Score> scores, size_t count) {
    std::vector<size_t> order(scores.size());
    std::iota(order.begin(), order.end(), size_t{0});
    const auto beats = [&](size_t a, size_t b) {
        return scores[a] > scores[b] || (!std::isnan(scores[a]) && std::isnan(scores[b]));
    };
    std::ranges::sort(order, [&](size_t a, size_t b) { return beats(a, b) || (!beats(b, a) && a < b); });
    order.resize(std::min(count, order.size()));
    return order;
}

}  // namespace media
