// Folds elements of any type in runs of a fixed length, which compilers turn into vector code even at -O2.
#pragma once

#include <algorithm>
#include <cstring>

#include "onnxlite/ops/loops/fold_block.hpp"
#include "onnxlite/ops/loops/wrapping.hpp"
#include "onnxlite/platform/target.hpp"

namespace onnxlite::detail {

template <FoldOp Op, class T>
constexpr T fold_element(T total, T x) {
    if constexpr (Op == FoldOp::Sum) {
        return static_cast<T>(wrapping(total) + wrapping(x));
    } else if constexpr (Op == FoldOp::SumSquare) {
        return static_cast<T>(wrapping(total) + wrapping(x) * wrapping(x));
    } else if constexpr (Op == FoldOp::Prod) {
        return static_cast<T>(wrapping(total) * wrapping(x));
    } else if constexpr (Op == FoldOp::Max) {
        return x > total || x != x ? x : total;  // NOLINT(misc-redundant-expression): NaN
    } else {
        return x < total || x != x ? x : total;  // NOLINT(misc-redundant-expression): NaN
    }
}

/// Two vectors that every processor has.
template <class T>
inline constexpr int fold_run = 32 / sizeof(T);

/// Folds one run of `from` into `totals`, which is a local array.
template <FoldOp Op, class T>
ONNXLITE_ALWAYS_INLINE void fold_one_run(T* totals, const T* from) {
    for (int i = 0; i < fold_run<T>; ++i) {
        totals[i] = fold_element<Op>(totals[i], from[i]);
    }
}

/// Folds each of `from` into its counterpart in `to`. They do not overlap. Only with `HasWords` can the processor
/// compare 64-bit integers in vectors.
template <FoldOp Op, class T, bool HasWords = false>
void fold_into(T* to, const T* from, int64_t count) {
    constexpr bool has_runs =
        ONNXLITE_HAS_OS && (HasWords || Op == FoldOp::Sum || sizeof(T) < 8 || std::floating_point<T>);
    int64_t at = 0;
    for (; has_runs && at + fold_run<T> <= count; at += fold_run<T>) {
        T totals[fold_run<T>];
        std::memcpy(totals, to + at, sizeof totals);
        fold_one_run<Op>(totals, from + at);
        std::memcpy(to + at, totals, sizeof totals);
    }
    for (; at < count; ++at) {
        to[at] = fold_element<Op>(to[at], from[at]);
    }
}

/// Reads the block in the order in which it lies. The order of a result's elements depends on `length` alone.
template <FoldOp Op, class T, bool HasWords = false>
void fold_in_runs(const FoldBlock block) {
    constexpr int64_t band = 2048;  // Of results that stay in the cache from one row to the next.
    const auto* in = static_cast<const T*>(block.in);
    auto* out = static_cast<T*>(block.out);
    for (int64_t first = 0; block.stride != 1 && first < block.results; first += band) {
        const int64_t count = std::min(band, block.results - first);
        std::fill_n(out + first, count, empty_fold<T>(Op));
        for (int64_t row = 0; row < block.length; ++row) {
            fold_into<Op, T, HasWords>(out + first, in + row * block.stride + first, count);
        }
    }
    const int64_t whole = block.length / fold_run<T> * fold_run<T>;
    for (int64_t row = 0; block.stride == 1 && row < block.results; ++row, in += block.length) {
        T total = empty_fold<T>(Op);
        if (whole > 0) {
            T totals[fold_run<T>];
            std::fill_n(totals, fold_run<T>, total);
            for (int64_t at = 0; at < whole; at += fold_run<T>) {
                fold_one_run<Op>(totals, in + at);
            }
            for (const T part : totals) {
                total = fold_element<outer_fold(Op)>(total, part);
            }
        }
        for (int64_t at = whole; at < block.length; ++at) {
            total = fold_element<Op>(total, in[at]);
        }
        out[row] = total;
    }
}

}  // namespace onnxlite::detail
