// Products in bfloat16 on AVX-512 BF16, summed in float.
#pragma once

#include "onnxlite/backends/cpu/half/bfloat16_rounding.hpp"

#if ONNXLITE_HAS_AVX512

ONNXLITE_TARGET_BF16
namespace onnxlite::detail::isa_avx512::with_bfloat16 {

inline constexpr int64_t line_bytes = 64;

/// Walks over memory that will be needed soon, a few bytes with each step along the depth.
struct Prefetcher {
    uintptr_t at = 0;
    uintptr_t step = 0;

    ONNXLITE_ALWAYS_INLINE void advance() {
        prefetch(std::bit_cast<const void*>(at));
        at += step;
    }
};

/// Takes the next block's inputs one after the other, and changes between them when a tile ends.
class InputPrefetcher {
public:
    /// There are about `steps` steps to spread them over. With nothing left to fetch it stays in the block's room.
    InputPrefetcher(const HalfBlock& block, int64_t steps)
        : next_(block.next_inputs),
          inputs_end_(next_ + block.next_input_count),
          idle_(std::bit_cast<uintptr_t>(block.room)) {
        int64_t floats = 0;
        for (int64_t i = 0; i < block.next_input_count; ++i) {
            floats += next_[i].count;
        }
        step_ = static_cast<uintptr_t>(std::min(divide_up(4 * floats, steps), line_bytes));
    }

    ONNXLITE_ALWAYS_INLINE Prefetcher for_tile(int64_t steps) {
        if (at_ >= end_ && next_ != inputs_end_) {
            at_ = std::bit_cast<uintptr_t>(next_->first);
            end_ = at_ + static_cast<uintptr_t>(next_->count) * sizeof(float);
            ++next_;
        }
        return at_ < end_ ? Prefetcher{std::exchange(at_, at_ + static_cast<uintptr_t>(steps) * step_), step_}
                          : Prefetcher{idle_, 0};
    }

private:
    const UpcomingFloats* next_;
    const UpcomingFloats* inputs_end_;
    uintptr_t idle_;
    uintptr_t step_ = 0;
    uintptr_t at_ = 0;
    uintptr_t end_ = 0;
};

/// The columns that one tile is wide, over all the rows of a block.
struct PairStrip {
    const std::byte* rows = nullptr;
    int64_t pairs = 0;
    InputPrefetcher inputs;
    const float* weights = nullptr;
    const float* next_weights = nullptr;
    int64_t panel_stride = 0;
    int64_t columns = 0;
    ProductOutput out = {};
    EpilogueHead head = {};
    bool accumulates = false;
    int64_t shares = 1;  ///< So many tiles prefetch each panel of the next strip between them.

    Prefetcher weights_for(uint32_t tile) const {
        const auto step = static_cast<uintptr_t>(divide_up(line_bytes, shares));
        const int64_t floats = tile % tile_vectors * panel_stride;
        const int64_t share = std::min<int64_t>(tile / tile_vectors, shares - 1);
        return {std::bit_cast<uintptr_t>(next_weights) + static_cast<uintptr_t>(4 * floats) +
                    static_cast<uintptr_t>(share * pairs) * step,
                step};
    }
};

template <int Rows, int Vectors>
ONNXLITE_ALWAYS_INLINE void add_pairs(Tile<Rows, Vectors>& tile, PairStrip& strip, int64_t row, Prefetcher next) {
    const auto* rows = reinterpret_cast<const uint8_t*>(strip.rows) + row * row_bytes;
    const float* weights = strip.weights;
    const int64_t stride = strip.panel_stride;
    Prefetcher next_rows = strip.inputs.for_tile(strip.pairs);
    for (const uint8_t* end = rows + 4 * strip.pairs; rows != end; rows += 4, weights += lanes) {
        if constexpr (Rows == 1) {
            ONNXLITE_UNROLL
            for (int v = 0; v < Vectors; ++v) {
                prefetch_floats<1>(weights, v * stride + 16 * lanes);
            }
        } else {
            next_rows.advance();
        }
        if constexpr (Rows > 1 && Vectors > 1) {  // The narrowest tile has no load to spare.
            next.advance();
        }
        tile.for_each([&](Vec& sum, int r, int column) {
            add_pair_products(sum, splat_quad(rows + r * row_bytes), load_int(weights + column / lanes * stride));
        });
    }
}

/// Writes the first `rows` rows of a tile, from `row` on.
template <int Rows, int Vectors>
ONNXLITE_ALWAYS_INLINE void finish_pairs(Tile<Rows, Vectors>& tile, const PairStrip& strip, int64_t row, int64_t rows) {
    constexpr int last_column = (Vectors - 1) * lanes;
    const Mask last_lanes = first_lanes(static_cast<int>(strip.columns - last_column));
    const auto add = [&](const float* from, int64_t stride) {
        tile.for_each([&](Vec& sum, int r, int column) {
            const float* at = from + std::min<int64_t>(r, rows - 1) * stride + column;
            sum = sum + (column == last_column ? _mm512_maskz_loadu_ps(last_lanes, at) : load(at));
        });
    };
    const int64_t stride = strip.out.stride;
    float* out = strip.out.data + row * stride;
    if (strip.accumulates) {
        add(out, stride);
    }
    if (strip.head.adds_residual) {
        add(strip.out.residual + row * strip.out.residual_stride, strip.out.residual_stride);
    }
    const Vec low = splat(strip.head.low);
    const Vec high = splat(strip.head.high);
    tile.for_each([&](const Vec& sum, int r, int column) {
        if (r < rows && column == last_column) {
            _mm512_mask_storeu_ps(out + r * stride + column, last_lanes, clamp(sum, low, high));
        } else if (r < rows) {
            store(out + r * stride + column, clamp(sum, low, high));
        }
    });
}

template <int Rows, int Vectors, class Tag>
ONNXLITE_FLAT void multiply_pair_tiles(PairStrip& strip, int64_t first, int64_t last) {
    constexpr int width = Vectors * lanes;
    alignas(Vec) float bias[width];
    for (int64_t column = 0; column < width; column += lanes) {
        const float* given = strip.out.bias;
        store(bias + column, given != nullptr ? load_up_to(given + column, strip.columns - column) : zeros());
    }
    uint32_t index = static_cast<uint32_t>(first) / tile_rows;
    for (int64_t row = first; row < last; row += Rows, ++index) {
        for (int64_t r = row; r < row + Rows; ++r) {
            prefetch_floats<width>(strip.out.data, r * strip.out.stride);
            if (strip.out.residual != nullptr) {
                prefetch_floats<width>(strip.out.residual, r * strip.out.residual_stride);
            }
        }
        Tile<Rows, Vectors> tile;
        tile.for_each([&](Vec& sum, int /*r*/, int column) { sum = load(bias + column); });
        add_pairs(tile, strip, row, strip.weights_for(index));
        finish_pairs(tile, strip, row, last - row);
    }
}

/// Twelve sums in flight only just hide the latency of the instruction, so most tiles have more.
template <class Tag>
void multiply_pair_strip(PairStrip& strip, int64_t rows) {
    const int64_t vectors = divide_up(strip.columns, lanes);
    if (vectors == 1) {
        multiply_pair_tiles<12, 1, Tag>(strip, 0, rows);
    } else if (vectors == 2) {
        const int64_t in_twelves = rows % 12 > tile_rows ? rows : rows - rows % 12;
        multiply_pair_tiles<12, 2, Tag>(strip, 0, in_twelves);
        multiply_pair_tiles<tile_rows, 2, Tag>(strip, in_twelves, rows);
    } else if (vectors == 3) {
        multiply_pair_tiles<tile_rows, 3, Tag>(strip, 0, rows);
    } else if (rows == 1) {
        multiply_pair_tiles<1, 4, Tag>(strip, 0, 1);
    } else {
        const int64_t in_sixes = rows_in_sixes(rows);
        multiply_pair_tiles<tile_rows, 4, Tag>(strip, 0, in_sixes);
        if (in_sixes < rows) {
            multiply_pair_tiles<4, 4, Tag>(strip, in_sixes, rows);
        }
    }
}

/// Leaves no narrow strip for the end if wider ones can share the columns.
inline int64_t pair_strip_columns(int64_t columns_left) {
    const int64_t vectors = divide_up(columns_left, lanes);
    return std::min<int64_t>(columns_left, (vectors == 5 || vectors == 6 || vectors == 9 ? 3 : 4) * int64_t{lanes});
}

template <class Tag>
void multiply_pair_block(const HalfBlock& block) {
    const auto weights_at = [&](int64_t column, int64_t depth) {
        return block.weights + column / lanes * block.panel_stride + (1 + depth / 2) * lanes;
    };
    const int64_t pairs = round_rows<Tag>(block);
    const int64_t tiles = divide_up(block.rows, block.columns > 2 * int64_t{lanes} ? tile_rows : 12) *
                          divide_up(block.columns, int64_t{tile_vectors} * lanes);
    PairStrip strip{reinterpret_cast<const std::byte*>(block.room), pairs, {block, tiles * pairs}};
    strip.panel_stride = block.panel_stride;
    strip.head = block.out.head(true);
    strip.accumulates = block.accumulates;
    strip.shares = std::max<int64_t>(divide_up(block.rows, tile_rows) / tile_vectors, 1);
    for (int64_t column = 0; column < block.columns; column += strip.columns) {
        strip.columns = pair_strip_columns(block.columns - column);
        const int64_t next = column + strip.columns;
        strip.weights = weights_at(column, block.first_depth);
        strip.next_weights =
            next < block.columns ? weights_at(next, block.first_depth) : weights_at(0, block.next_depth);
        strip.out = block.out.from(0, column);
        multiply_pair_strip<Tag>(strip, block.rows);
        strip.out.finish(block.rows, strip.columns, strip.head.count);
    }
}

}  // namespace onnxlite::detail::isa_avx512::with_bfloat16
ONNXLITE_TARGET_POP

#endif
