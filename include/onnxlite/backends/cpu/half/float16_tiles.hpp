// Products in float16 on Arm, which multiplies eight at a time. Short runs of the depth are summed in float16 too, and
// their sums in float. The instructions that sum in float at once (FHM) are no faster than those on floats.
#pragma once

#include "onnxlite/backends/cpu/half/float16.hpp"
#include "onnxlite/backends/cpu/isa/neon_extensions.hpp"

#if ONNXLITE_HAS_NEON

namespace onnxlite::detail::isa_neon {

struct Float16Lanes {
    static constexpr int depths = 8;
    static constexpr int bytes = 16;
    static constexpr int depth_bytes = 2 * panel_columns;

    /// FMLA Vd.8H, Vn.8H, Vm.H[Depth], whose Vm is one of the first 16 registers.
    template <int Depth>
    ONNXLITE_ALWAYS_INLINE static void add(Operand& sum, Operand weights, Operand inputs) {
        __asm__ volatile __inline__(ONNXLITE_NEON_INSTRUCTION("0x4F001000 | (%c3 << 20) | (%c4 << 11)")
                                    : "+w"(sum)
                                    : "w"(weights), "x"(inputs), "n"(Depth % 4), "n"(Depth / 4));
    }
};

/// One panel, over all the rows of a block.
struct Float16Strip : Strip {
    const uint8_t* rows;
    const float* row_factors;
    int64_t row_count;
    int64_t turns;
    const float* column_factors;
    float bias[panel_columns];
    bool accumulates;
};

template <int Rows>
class Float16Tile {
public:
    /// A tile that overhangs the block repeats its last row.
    ONNXLITE_ALWAYS_INLINE void multiply(const Float16Strip& strip, int64_t first_row, float* totals) {
        constexpr int64_t turns_per_run = float16_run / Float16Lanes::depths;
        const uint8_t* rows[Rows];
        ONNXLITE_UNROLL
        for (int r = 0; r < Rows; ++r) {
            rows[r] = strip.rows + std::min(first_row + r, strip.row_count - 1) * float16_row_bytes;
        }
        for (int64_t turn = 0;; turn += turns_per_run) {
            clear(each_sum);
            const LaneWalk walk{strip.weights + turn * 4 * panel_columns, std::min(strip.turns - turn, turns_per_run),
                                strip.splits_loads, 16 * turn};
            add_by_lane<Float16Lanes>(sums_, rows, walk, [&](int64_t at) { return at + 16; });
            if (turn + turns_per_run >= strip.turns) {
                return;
            }
            if (turn == 0) {
                move_sums<false>(totals, each_sum);
            } else {
                move_sums<true>(totals, each_sum);
            }
        }
    }

    /// Writes up to four rows, from the tile's row `First` on.
    template <int First>
    ONNXLITE_ALWAYS_INLINE void finish(const Float16Strip& strip, int64_t first_row, float* totals) const {
        constexpr int count = std::min(Rows, 4);
        const int64_t row = first_row + First;
        Tile<count, 4> tile;
        widen<First>(tile, std::make_integer_sequence<int, 4 * count>{});
        if (strip.turns * Float16Lanes::depths > float16_run) {
            tile.add_rows(totals + First * panel_columns, panel_columns, panel_columns);
        }
        tile.for_each([&](Vec& sum, int r, int column) {
            const Vec factors = load(strip.column_factors + column) * splat(strip.row_factors[row + r]);
            sum = mul_add(sum, factors, load(strip.bias + column));
        });
        if (strip.columns == panel_columns && row + count <= strip.row_count) [[likely]] {
            tile.finish(strip, strip.accumulates, row);
        } else {
            tile.store_rows(totals, panel_columns);
            finish_overhanging(Tag{}, strip, strip.accumulates, row, std::min<int64_t>(count, strip.row_count - row),
                               totals, panel_columns);
        }
    }

private:
    static constexpr auto each_sum = std::make_integer_sequence<int, 2 * Rows>{};

    /// Vector `I % 4` of row `I / 4`.
    template <int I>
    ONNXLITE_ALWAYS_INLINE Vec widened() const {
        const float16x8_t sum = vreinterpretq_f16_u8(sums_[I / 4][I % 4 / 2]);
        return I % 2 == 0 ? vcvt_f32_f16(vget_low_f16(sum)) : vcvt_high_f32_f16(sum);
    }

    template <int... I>
    ONNXLITE_ALWAYS_INLINE void clear(std::integer_sequence<int, I...> /*all*/) {
        ((sums_[I / 2][I % 2] = vdupq_n_u8(0)), ...);
    }

    template <int First, class Floats, int... I>
    ONNXLITE_ALWAYS_INLINE void widen(Floats& tile, std::integer_sequence<int, I...> /*all*/) const {
        ((tile.sums[I / 4][I % 4] = widened<4 * First + I>()), ...);
    }

    template <bool Adds, int I>
    ONNXLITE_ALWAYS_INLINE void move_sum(float* to) const {
        const Vec low = Adds ? widened<2 * I>() + load(to) : widened<2 * I>();
        const Vec high = Adds ? widened<2 * I + 1>() + load(to + lanes) : widened<2 * I + 1>();
        store(to, low);
        store(to + lanes, high);
    }

    template <bool Adds, int... I>
    ONNXLITE_ALWAYS_INLINE void move_sums(float* totals, std::integer_sequence<int, I...> /*all*/) const {
        (move_sum<Adds, I>(totals + 2 * lanes * I), ...);
    }

    Operand sums_[Rows][2];
};

/// Returns the rows that it has covered. `totals` has room for eight rows of a panel.
template <int Rows, class Tag>
ONNXLITE_FLAT int64_t multiply_float16_tile(const Float16Strip& strip, int64_t row, float* totals) {
    Float16Tile<Rows> tile;
    tile.multiply(strip, row, totals);
    tile.template finish<0>(strip, row, totals);
    if constexpr (Rows > 4) {
        tile.template finish<4>(strip, row, totals);
    }
    return Rows;
}

template <class Tag>
void multiply_float16_strip(const Float16Strip& strip) {
    alignas(64) float totals[8 * panel_columns];
    for (int64_t row = 0; row < strip.row_count;) {
        const int64_t left = strip.row_count - row;
        if (left >= 6) {
            row += multiply_float16_tile<8, Tag>(strip, row, totals);
        } else if (left >= 3) {
            row += multiply_float16_tile<4, Tag>(strip, row, totals);
        } else {
            row += multiply_float16_tile<1, Tag>(strip, row, totals);
        }
    }
}

template <class Tag>
void multiply_float16_block(const HalfBlock& block) {
    constexpr int64_t epilogue_columns = 64;
    float row_factors[block_rows + 2];
    round_rows<Tag>(block, row_factors);
    std::fill_n(row_factors + block.rows, 2, 0.0F);

    Float16Strip strip{};
    strip.rows = reinterpret_cast<const uint8_t*>(block.room);
    strip.row_factors = row_factors;
    strip.row_count = block.rows;
    strip.turns = divide_up(block.first_depth % 8 + block.segment_count * block.depth, 8);
    strip.accumulates = block.accumulates;
    strip.head = block.out.head(true);
    strip.splits_loads = cpu_features().splits_loads;
    for (int64_t column = 0; column < block.columns; column += panel_columns) {
        strip.column_factors = block.weights + column / panel_columns * block.panel_stride;
        strip.weights = strip.column_factors + panel_columns + block.first_depth / 8 * 4 * panel_columns;
        strip.columns = std::min(panel_columns, block.columns - column);
        strip.out = block.out.from(0, column);
        for (int64_t i = 0; i < strip.columns && strip.out.bias != nullptr; i += lanes) {
            store(strip.bias + i, load_up_to(strip.out.bias + i, strip.columns - i));
        }
        multiply_float16_strip<Tag>(strip);
        if (const int64_t end = column + strip.columns; end % epilogue_columns == 0 || end == block.columns) {
            const int64_t first = column / epilogue_columns * epilogue_columns;
            block.out.from(0, first).finish(block.rows, end - first, strip.head.count);
        }
    }
}

}  // namespace onnxlite::detail::isa_neon

#endif
