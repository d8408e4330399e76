// The sizes that tune convolutions, for each instruction set. No plan depends on them.
#pragma once

#include "onnxlite/platform/isa.hpp"

namespace onnxlite::detail {

struct ConvTuning {
    /// Depthwise windows of the common widths have kernels of their own. Those cost compile time and code, which the
    /// fallback instruction sets do not repay.
    bool has_fixed_windows;

    /// The lines that depthwise_columns.inl computes together. With one, it would wait for the second-level cache.
    /// Their sums and nine weights fill the registers.
    int column_lines;

    /// The largest window that it takes. Beyond 3x3 each multiply-add loads a weight, which only pays where vectors are
    /// so wide that inputs are the slower thing to fetch.
    int widest_column_window;

    /// The sets of seven sums in a tile of square groups. One set cannot quite hide the latency of a multiply-add, but
    /// two, with their six weights, need more than sixteen registers.
    int group_sum_sets;

    /// The tiles of Winograd's method in one register tile, which is a panel wide: twelve sums or more.
    int winograd_rows = 6;

    /// Winograd's method on a small map uses winograd_few_tiles.inl, whose 24 sums must each be a whole panel.
    bool has_few_tiles_kernel = false;
};

/// Every `column_lines` divides this.
inline constexpr int most_column_lines = 4;

constexpr ConvTuning conv_tuning_of(Isa isa) {
    switch (isa) {
        case Isa::Avx512:
            return {.has_fixed_windows = true,
                    .column_lines = 4,
                    .widest_column_window = 7,
                    .group_sum_sets = 2,
                    .winograd_rows = 12,
                    .has_few_tiles_kernel = true};
        case Isa::Neon:
            return {.has_fixed_windows = true, .column_lines = 4, .widest_column_window = 3, .group_sum_sets = 2};
        case Isa::Avx2:
        case Isa::Simd128:
            return {.has_fixed_windows = true, .column_lines = 2, .widest_column_window = 3, .group_sum_sets = 1};
        default:
            return {.has_fixed_windows = false, .column_lines = 1, .widest_column_window = 0, .group_sum_sets = 1};
    }
}

}  // namespace onnxlite::detail
