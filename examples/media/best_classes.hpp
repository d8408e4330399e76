// A classifier's classes with the highest scores.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace media {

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
