// Finds the few best of a row of floats, for TopK. Most of a long row is turned down a run at a time, and the rest are
// sorted in without a branch.
#pragma once

#include <algorithm>
#include <cstring>

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

template <class = void>
class BestFloats {
public:
    /// Sorting one in takes this many steps.
    static constexpr int64_t most = 64;
    static constexpr int64_t longest_row = INT32_MAX;

    BestFloats(const float* row, int64_t size, int64_t k, bool is_largest) : k_(k), flip_(is_largest ? -1 : 0) {
        constexpr int run = 32;
        std::fill_n(best_, k, INT64_MAX);
        int64_t at = 0;
        for (const int64_t end = size < 2 * run ? size : k; at < end; ++at) {
            insert(key_of(row + at), at);
        }
        for (; at + run <= size; at += run) {
            const int32_t bar = worst_key();
            int32_t keys[run];
            int32_t any = 0;
            for (int i = 0; i < run; ++i) {
                keys[i] = key_of(row + at + i);
                any |= keys[i] < bar ? -1 : 0;
            }
            if (any != 0) {
                insert_some<run>(keys, at);
            }
        }
        for (; at < size; ++at) {
            if (key_of(row + at) < worst_key()) {
                insert(key_of(row + at), at);
            }
        }
    }

    /// The position of the i-th best. Of equals, the first is the better.
    int64_t operator[](int64_t i) const { return best_[i] & INT32_MAX; }

private:
    /// The best has the lowest. As in OrderKeys, both zeros are equal, and NaN is the largest number.
    int32_t key_of(const float* number) const {
        int32_t bits = 0;
        std::memcpy(&bits, number, sizeof bits);
        const int32_t magnitude = bits & INT32_MAX;
        const int32_t negate = bits >> 31;
        const int32_t is_nan = magnitude > 0x7F800000 ? -1 : 0;
        return ((((magnitude ^ negate) - negate) & ~is_nan) | (INT32_MAX & is_nan)) ^ flip_;
    }

    int32_t worst_key() const { return static_cast<int32_t>(best_[k_ - 1] >> 32); }

    template <int Count>
    void insert_some(const int32_t* keys, int64_t first) {
        const int32_t bar = worst_key();
        int better[Count] = {};
        int count = 0;
        for (int i = 0; i < Count; ++i) {
            better[count] = i;
            count += keys[i] < bar ? 1 : 0;
        }
        for (int i = 0; i < count; ++i) {
            insert(keys[better[i]], first + better[i]);
        }
    }

    void insert(int32_t key, int64_t position) {
        const int64_t fresh = int64_t{key} * (int64_t{1} << 32) + position;
        int64_t before = INT64_MIN;
        for (int64_t i = 0, k = k_; i < k; ++i) {
            const int64_t own = best_[i];
            const int64_t moved = before > fresh ? before : fresh;
            best_[i] = own < moved ? own : moved;
            before = own;
        }
    }

    int64_t k_;
    int32_t flip_;
    int64_t best_[most];  ///< Keys above positions, in ascending order.
};

}  // namespace onnxlite::detail
