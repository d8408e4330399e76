// The loops of reduce.hpp. The order in which a result's elements are taken depends on `length` alone.

template <FoldOp Op>
ONNXLITE_ALWAYS_INLINE Vec fold_lanes(Vec total, Vec x) {
    if constexpr (Op == FoldOp::Sum) {
        return total + x;
    } else if constexpr (Op == FoldOp::SumSquare) {
        return mul_add(x, x, total);
    } else {
        return select(is_equal(x, x), Op == FoldOp::Max ? maximum(x, total) : minimum(x, total), x);
    }
}

template <FoldOp Op>
ONNXLITE_ALWAYS_INLINE float fold_across_lanes(Vec v) {
    if constexpr (Op == FoldOp::Sum) {
        return sum_of_lanes(v);
    } else {
        const float extreme = Op == FoldOp::Max ? max_of_lanes(v) : -max_of_lanes(-v);
        return all_true(is_equal(v, v)) ? extreme : std::numeric_limits<float>::quiet_NaN();
    }
}

/// Four chains hide the latency of one.
inline constexpr int fold_chains = 4;

/// `length` is at least `lanes`.
template <FoldOp Op>
ONNXLITE_ALWAYS_INLINE Vec fold_stretch(const float* in, int64_t length) {
    constexpr FoldOp outer = outer_fold(Op);
    const Vec empty = splat(empty_fold<float>(Op));
    Vec totals[fold_chains] = {empty, empty, empty, empty};
    int64_t at = 0;
    for (; at + fold_chains * lanes <= length; at += fold_chains * lanes) {
        ONNXLITE_UNROLL
        for (int i = 0; i < fold_chains; ++i) {
            totals[i] = fold_lanes<Op>(totals[i], load(in + at + i * lanes));
        }
    }
    for (; at + lanes <= length; at += lanes) {
        totals[0] = fold_lanes<Op>(totals[0], load(in + at));
    }
    if (at < length) {
        // An extreme is not harmed by meeting some elements twice.
        const Vec last =
            outer == FoldOp::Sum ? load_first(in + at, static_cast<int>(length - at)) : load(in + length - lanes);
        totals[1] = fold_lanes<Op>(totals[1], last);
    }
    return fold_lanes<outer>(fold_lanes<outer>(totals[0], totals[1]), fold_lanes<outer>(totals[2], totals[3]));
}

/// Rows of at least `lanes` elements.
template <FoldOp Op, class Tag>
ONNXLITE_NOINLINE void fold_rows(Tag tag, const FoldBlock& block) {
    constexpr int64_t longest_stretch = 512 * lanes;
    const int64_t length = block.length;
    const auto* in = static_cast<const float*>(block.in);
    auto* out = static_cast<float*>(block.out);
    for (int64_t row = 0; row < block.results; ++row, in += length) {
        if (length <= longest_stretch) [[likely]] {
            out[row] = fold_across_lanes<outer_fold(Op)>(fold_stretch<Op>(in, length));
            continue;
        }
        float halves[2] = {};
        fold_rows<Op>(tag, {in, halves, 1, length / 2, 1});
        fold_rows<Op>(tag, {in + length / 2, halves + 1, 1, length - length / 2, 1});
        out[row] = fold_across_lanes<FoldOp::Max>(fold_lanes<outer_fold(Op)>(splat(halves[0]), splat(halves[1])));
    }
}

/// Folds `rows` rows into `Width` vectors of results, the last of which has `count` lanes or more.
template <FoldOp Op, int Width>
ONNXLITE_ALWAYS_INLINE void fold_band(const float* in, int64_t rows, int64_t stride, float* out, int64_t count,
                                      bool is_first) {
    Vec totals[static_cast<size_t>(Width)];
    ONNXLITE_UNROLL
    for (int i = 0; i < Width; ++i) {
        totals[i] = splat(empty_fold<float>(Op));
    }
    for (int64_t row = 0; row < rows; ++row) {
        ONNXLITE_UNROLL
        for (int i = 0; i < Width; ++i) {
            totals[i] = fold_lanes<Op>(totals[i], load_up_to(in + row * stride + i * lanes, count));
        }
    }
    ONNXLITE_UNROLL
    for (int i = 0; i < Width; ++i) {
        const Vec earlier = is_first ? splat(empty_fold<float>(Op)) : load_up_to(out + i * lanes, count);
        store_up_to(out + i * lanes, fold_lanes<outer_fold(Op)>(earlier, totals[i]), count);
    }
}

/// Bands of a few rows keep the streams few enough for the prefetcher; many rows need taller ones to sum well.
template <FoldOp Op, class Tag>
ONNXLITE_NOINLINE void fold_columns(Tag /*tag*/, const FoldBlock& block) {
    const int64_t band = block.length <= 4096 ? 16 : block.length <= 262144 ? 128 : 2048;
    auto* out = static_cast<float*>(block.out);
    for (int64_t row = 0; row < block.length; row += band) {
        const float* in = static_cast<const float*>(block.in) + row * block.stride;
        const int64_t rows = std::min(band, block.length - row);
        int64_t at = 0;
        for (; at + fold_chains * lanes <= block.results; at += fold_chains * lanes) {
            fold_band<Op, fold_chains>(in + at, rows, block.stride, out + at, lanes, row == 0);
        }
        for (; at < block.results; at += lanes) {
            fold_band<Op, 1>(in + at, rows, block.stride, out + at, block.results - at, row == 0);
        }
    }
}

/// Returns false, having done nothing, for rows that are empty or shorter than a vector.
template <FoldOp Op, class Tag>
bool fold_floats(Tag tag, const FoldBlock& block) {
    if (block.length < (block.stride == 1 ? lanes : 1)) {
        return false;
    }
    if (block.stride == 1) {
        fold_rows<Op>(tag, block);
    } else {
        fold_columns<Op>(tag, block);
    }
    return true;
}

/// The extremes of 64-bit integers. Returns false, having done nothing, where vectors are too narrow to gain.
template <FoldOp Op, class T, class Tag>
ONNXLITE_FLAT bool fold_words(Tag /*tag*/, [[maybe_unused]] const FoldBlock& block) {
    if constexpr (lanes >= 8) {
        fold_in_runs<Op, T, true>(block);
    }
    return lanes >= 8;
}
