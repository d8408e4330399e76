// Exact 3x3 convolutions of bytes by Winograd's F(4, 3), for AVX2 and AVX-512.
//
// A tile of 4x4 pixels takes 36 multiplications for each pair of channels instead of 144, but of 16-bit numbers, which
// are half as fast. The weights are scaled so that they stay whole, and the result is 576 = 64 * 9 times the sum,
// modulo 2^32. Multiplying by the inverse of 9 and shifting by 6 gives the sum itself, since that is below 2^25.
#pragma once

#include "onnxlite/backends/cpu/integer/integer_results.hpp"
#include "onnxlite/backends/cpu/integer/integer_staging.hpp"

namespace onnxlite::detail {

/// The pixels of each line whose results are written together.
inline constexpr int64_t winograd_run = 16;
static_assert(4 * winograd_run <= IntegerConvLayout::most_block_rows);

}  // namespace onnxlite::detail

// NOLINTBEGIN(readability-duplicate-include)
#if ONNXLITE_HAS_AVX2
ONNXLITE_TARGET_AVX2
namespace onnxlite::detail::isa_avx2 {
#include "onnxlite/backends/cpu/integer/integer_tiles.inl"
#include "onnxlite/backends/cpu/integer/integer_winograd.inl"
}  // namespace onnxlite::detail::isa_avx2
ONNXLITE_TARGET_POP
#endif

#if ONNXLITE_HAS_AVX512
ONNXLITE_TARGET_AVX512
namespace onnxlite::detail::isa_avx512 {
#include "onnxlite/backends/cpu/integer/integer_tiles.inl"
#include "onnxlite/backends/cpu/integer/integer_winograd.inl"
}  // namespace onnxlite::detail::isa_avx512
ONNXLITE_TARGET_POP
#endif
// NOLINTEND(readability-duplicate-include)

namespace onnxlite::detail {

/// The input must have been staged.
template <class Unused = void>
class IntegerWinograd {
public:
    IntegerWinograd(Isa isa, const IntegerConvLayout& layout, const IntegerConvArgs& args)
        : isa_(isa), layout_(layout), shape_(layout.weights), args_(args) {}

    void run(const Workers& workers) const {
        for (int64_t pair = 0; pair < shape_.channel_pairs(); ++pair) {
            args_.offsets[pair] = 4 * pair;
        }
        const int64_t blocks = divide_up(layout_.tiles(), layout_.block_tiles) * layout_.column_blocks();
        const int64_t cost = layout_.block_tiles * integer_block_columns * points * shape_.channel_pairs();
        workers.for_ranges(blocks, cost,
                           [&](int64_t begin, int64_t end, int worker) { compute({begin, end, worker}); });
    }

private:
    static constexpr int64_t points = IntegerWeightShape::winograd_points;

    /// Keeps a kernel from being instantiated before this class is.
    template <class T>
    using Lazy = std::conditional_t<std::is_void_v<Unused>, T, void>;

    using Multiply = void (*)(PanelJob);

    struct TilePlace {
        int64_t image;
        int64_t top;
        int64_t left;
    };

    struct Share {
        int64_t begin;
        int64_t end;
        int worker;
    };

    void compute([[maybe_unused]] const Share& share) const {
        [[maybe_unused]] const bool has_dot = args_.method == IntegerMethod::DotProduct;
#if ONNXLITE_HAS_AVX2
        if (isa_ == Isa::Avx2) {
            using namespace isa_avx2;
            compute_blocks(
                Tag{},
                has_dot ? with_dot::multiply_in_tiles<Lazy<with_dot::DotPairs>> : multiply_in_tiles<Lazy<ShortPairs>>,
                share);
        }
#endif
#if ONNXLITE_HAS_AVX512
        if (isa_ == Isa::Avx512) {
            using namespace isa_avx512;
            compute_blocks(
                Tag{},
                has_dot ? with_dot::multiply_in_tiles<Lazy<with_dot::DotPairs>> : multiply_in_tiles<Lazy<ShortPairs>>,
                share);
        }
#endif
    }

    TilePlace place_of(int64_t tile) const {
        const int64_t line = tile / layout_.tiles_across();
        return {line / layout_.tiles_down(), line % layout_.tiles_down() * 4, tile % layout_.tiles_across() * 4};
    }

    template <class Tag>
    void compute_blocks(Tag tag, Multiply multiply, const Share& share) const {
        const auto [begin, end, worker] = share;
        IntegerBlockScratch& scratch = args_.blocks[worker];
        IntegerResults<Unused> results(isa_, args_, shape_.columns, scratch);
        auto* const inputs = reinterpret_cast<uint8_t*>(args_.buffers + worker * layout_.buffer_bytes);
        auto* const sums = reinterpret_cast<uint32_t*>(inputs + layout_.block_tiles * layout_.tile_bytes());
        for (int64_t index = begin; index < end; ++index) {
            const int64_t first = index / layout_.column_blocks() * layout_.block_tiles;
            const int64_t count = std::min(layout_.block_tiles, layout_.tiles() - first);
            const int64_t column = index % layout_.column_blocks() * integer_block_columns;
            for (int64_t tile = 0; tile < count && (index == begin || column == 0); ++tile) {
                const TilePlace place = place_of(first + tile);
                const int64_t pixel = (place.image * layout_.height + place.top) * layout_.width + place.left;
                spread_byte_tile(tag, layout_, args_.staged + pixel * layout_.pitch,
                                 inputs + tile * layout_.tile_bytes());
                scratch.rows[tile] = inputs + tile * layout_.tile_bytes();
            }
            const int64_t columns = std::min<int64_t>(integer_block_columns, shape_.columns - column);
            multiply_points(multiply, {.rows = scratch.rows, .row_count = count, .sums = sums}, column, columns);
            uint32_t start[integer_block_columns];
            find_start(column, columns, start);
            results.choose_columns(column, columns);
            for (int64_t tile = 0; tile < count;) {
                const TilePlace place = place_of(first + tile);
                const int64_t run = std::min({winograd_run, layout_.slide.x.out - place.left, 4 * (count - tile)});
                for (int64_t left = 0; left < run; left += 4, ++tile) {
                    gather_sum_tile(tag, sums + tile * IntegerConvLayout::tile_sums, columns, start,
                                    scratch.sums + left * integer_sums_stride);
                }
                write_lines(results, place, run);
            }
        }
    }

    void multiply_points(Multiply multiply, PanelJob job, int64_t column, int64_t columns) const {
        static constexpr uint32_t zeros[integer_block_columns] = {};
        job.offsets = args_.offsets;
        job.quads = shape_.channel_pairs();
        job.panels = divide_up(columns, panel_channels);
        job.start = zeros;
        job.stride = IntegerConvLayout::tile_sums;
        job.weights = reinterpret_cast<const int8_t*>(args_.packed + shape_.winograd_at()) +
                      column / panel_channels * points * job.quads * quad_bytes;
        for (int64_t point = 0; point < points; ++point) {
            multiply(job);
            job.shift += layout_.point_bytes();
            job.weights += job.panels * job.quads * quad_bytes;
            job.sums += integer_block_columns;
        }
    }

    /// The bias, and what turns sums of (x - 128) w into sums of (x - x_zero) w.
    void find_start(int64_t column, int64_t columns, uint32_t (&start)[integer_block_columns]) const {
        args_.bias.copy(column, columns, start);
        const IntegerPanel* panels = args_.panels() + column / panel_channels;
        const auto shortfall = static_cast<uint32_t>(128 - args_.x_coding.zero);
        for (int64_t i = 0; i < columns; ++i) {
            start[i] += shortfall * panels[i / panel_channels].sums[i % panel_channels];
        }
    }

    void write_lines(IntegerResults<Unused>& results, const TilePlace& place, int64_t run) const {
        const Slide& slide = layout_.slide;
        for (int64_t y = 0; y < 4 && place.top + y < slide.y.out; ++y) {
            results.write((place.image * slide.y.out + place.top + y) * slide.x.out + place.left, run,
                          y * winograd_run);
        }
    }

    Isa isa_;
    const IntegerConvLayout& layout_;
    const IntegerWeightShape& shape_;
    const IntegerConvArgs& args_;
};

}  // namespace onnxlite::detail
