// The vector loops of reductions, normalisations and Softmax.
#pragma once

#include "onnxlite/backends/cpu/reduce/normalize.hpp"
#include "onnxlite/backends/cpu/reduce/reduce.hpp"
#include "onnxlite/backends/cpu/reduce/softmax.hpp"
#include "onnxlite/backends/cpu/vector_loops.hpp"
#include "onnxlite/ops/norm/softmax.hpp"
#include "onnxlite/ops/reduce/fold.hpp"

namespace onnxlite::detail {

template <>
struct VectorLoops<FoldLoops> {
    template <FoldOp Op, class T>
    static void fold(Isa isa, const FoldBlock& block) {
        if constexpr (std::is_same_v<T, float> && Op <= FoldOp::Min) {
            if (dispatch(isa, [&](auto tag) { return fold_floats<Op>(tag, block); })) {
                return;
            }
        } else if constexpr (std::is_same_v<T, int64_t> && (Op == FoldOp::Max || Op == FoldOp::Min)) {
            if (dispatch(isa, [&](auto tag) { return fold_words<Op, T>(tag, block); })) {
                return;
            }
        } else if constexpr (std::is_same_v<T, float> && Op == FoldOp::LogSumExp && ONNXLITE_HAS_OS) {
            // The plain loop sums in double, which a longer line needs.
            if (block.length <= (block.stride == 1 ? 1 << 16 : 1 << 12)) {
                fold<FoldOp::Max, T>(isa, block);
                return dispatch(isa, [&](auto tag) { add_log_sums(tag, block); });
            }
        }
        if constexpr (!std::is_same_v<T, float> && Op <= FoldOp::Min && ONNXLITE_HAS_OS) {
            // The extreme of truth values is that of their bytes, but for no elements.
            if (std::is_same_v<T, bool> && block.length == 0) {
                std::fill_n(static_cast<T*>(block.out), block.results, empty_fold<T>(Op));
            } else {
                fold_in_runs<Op, std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>>(block);
            }
        } else {
            FoldLoops::fold<Op, T>(isa, block);
        }
    }
};

template <>
struct VectorLoops<NormalizationLoops> {
    template <class T>
    static RowMoments<T> moments(Isa isa, const T* row, int64_t size, bool is_centred = true) {
        RowMoments<T> result;
        moments_of_rows(isa, row, size, 1, is_centred, &result);
        return result;
    }

    template <class T>
    static void moments_of_rows(Isa isa, const T* rows, int64_t size, int64_t count, bool is_centred,
                                RowMoments<T>* results) {
        if constexpr (std::is_same_v<T, float>) {
            dispatch(isa, [&](auto tag) { row_moments(tag, rows, size, count, is_centred, results); });
        } else {
            NormalizationLoops::moments_of_rows(isa, rows, size, count, is_centred, results);
        }
    }

    template <class T>
    static void scale(Isa isa, const RowScaling<T>& row) {
        if constexpr (std::is_same_v<T, float>) {
            dispatch(isa, [&](auto tag) { scale_row(tag, row); });
        } else {
            NormalizationLoops::scale(isa, row);
        }
    }
};

template <>
struct VectorLoops<SoftmaxLoops> : SoftmaxLoops {
    using SoftmaxLoops::run;

    template <bool IsLogarithm>
    static void run(const AxisLines& lines, const float* x, float* y, const RunContext& context) {
        constexpr int64_t element_cost = 16;
        constexpr int64_t band = 256;  // Of lines that lie side by side.
        const int64_t bands = divide_up(lines.inner, band);
        const auto run_lines = [&](int64_t at, int64_t count) {
            const SoftmaxLines block{x + at, y + at, count, lines.size, lines.inner};
            dispatch(context.isa(), [&](auto tag) { softmax<IsLogarithm>(tag, block); });
        };
        const int64_t cost = lines.size * std::min(lines.inner, band) * element_cost;
        context.workers().for_ranges(lines.outer * bands, cost, [&](int64_t first, int64_t last, int /*worker*/) {
            if (lines.inner == 1) {
                run_lines(first * lines.size, last - first);
                return;
            }
            for (int64_t index = first; index < last; ++index) {
                const int64_t column = index % bands * band;
                run_lines(index / bands * lines.size * lines.inner + column, std::min(band, lines.inner - column));
            }
        });
    }
};

}  // namespace onnxlite::detail
