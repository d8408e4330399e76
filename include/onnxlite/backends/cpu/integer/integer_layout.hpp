// How an integer convolution finds its inputs, cuts up its work and uses its scratch memory.
#pragma once

#include <utility>

#include "onnxlite/backends/cpu/integer/integer_finish.hpp"
#include "onnxlite/ops/loops/slide.hpp"

namespace onnxlite::detail {

/// Images have their channels last. A matrix product is a 1x1 convolution of an image that is one pixel wide.
///
/// The inner loops read unsigned bytes in fours and know no borders. An input that does not allow this is first
/// *staged*: copied with its padding. The depthwise loops need no such copy.
struct IntegerConvLayout {
    static constexpr int64_t most_block_rows = 72;

    // A depthwise block is cut into runs within a line, and those into tiles.
    static constexpr int64_t depthwise_run = 32;
    static constexpr int64_t depthwise_tile = 8;

    Slide slide;
    IntegerWeightShape weights;
    bool is_staged = false;
    bool is_staged_for_cache = false;  ///< And for no other reason.
    int64_t planes = 0;                ///< Of the image that the inner loops read.
    int64_t height = 0;
    int64_t width = 0;
    int64_t pitch = 0;  ///< The bytes between its pixels.
    int64_t block_rows = 1;
    int64_t block_tiles = 0;   ///< Of Winograd's method, if that is to be used.
    int64_t buffer_bytes = 0;  ///< What each worker needs for depthwise or Winograd's loops.

    constexpr IntegerConvLayout() = default;

    constexpr IntegerConvLayout(const Slide& window, const IntegerWeightShape& shape, bool is_signed)
        : slide(window),
          weights(shape),
          planes(reach(window.z)),
          height(reach(window.y)),
          width(reach(window.x)),
          pitch(shape.in_channels()) {
        if (shape.is_depthwise) {
            plan_depthwise();
            return;
        }
        const bool reads_past_pixel = shape.channels % 4 != 0;
        is_staged =
            is_signed || reads_past_pixel || planes != slide.z.in || height != slide.y.in || width != slide.x.in;
        // Rows this far apart would compete for a few sets of the first-level cache.
        if (pitch % 512 == 0 && slide.out_pixels() > 8) {
            is_staged_for_cache = !std::exchange(is_staged, true);
            pitch += 64;
        }
        const int64_t even_share = divide_up(slide.out_pixels(), divide_up(slide.out_pixels(), most_block_rows));
        block_rows = round_up(even_share, 24);  // Whole tiles, whether of six rows or of eight.
        if (shape.suits_winograd && suits_winograd(slide.y.out, slide.x.out, slide.batch)) {
            plan_winograd();
        }
    }

    /// Only bundles pass over all rows of a block for each few inputs, and need them all in the cache.
    constexpr IntegerConvLayout for_method(IntegerMethod method) const {
        IntegerConvLayout layout = *this;
        if (is_staged_for_cache && method != IntegerMethod::Bundles) {
            layout.is_staged = false;
            layout.pitch = weights.in_channels();
        }
        return layout;
    }

    constexpr int64_t row_blocks() const { return divide_up(slide.out_pixels(), block_rows); }
    constexpr int64_t blocks_per_group() const { return divide_up(weights.columns, integer_block_columns); }
    constexpr int64_t column_blocks() const { return weights.groups * blocks_per_group(); }

    /// Whether there are enough tiles to repay reading the larger weights, and they are three quarters full.
    static constexpr bool suits_winograd(int64_t lines, int64_t columns, int64_t batch) {
        const int64_t tiles = divide_up(lines, 4) * divide_up(columns, 4);
        return batch * tiles >= 24 && lines * columns >= 12 * tiles;
    }

    constexpr int64_t tiles_across() const { return divide_up(slide.x.out, 4); }
    constexpr int64_t tiles_down() const { return divide_up(slide.y.out, 4); }
    constexpr int64_t tiles() const { return slide.batch * tiles_down() * tiles_across(); }

    // The transformed inputs and the sums of a tile. Each has a line to spare, so that tiles spread over the cache.
    constexpr int64_t point_bytes() const { return 2 * round_up(weights.channels, 32); }
    constexpr int64_t tile_bytes() const { return IntegerWeightShape::winograd_points * point_bytes() + 64; }
    static constexpr int64_t tile_sums = IntegerWeightShape::winograd_points * integer_block_columns + 16;

    /// The last reads go up to this far beyond a staged image.
    static constexpr int64_t slack = 32;

private:
    constexpr void plan_depthwise() {
        const int64_t line = std::clamp<int64_t>(slide.x.out, 1, most_block_rows);
        block_rows = most_block_rows / line * line;
        const int64_t span = (depthwise_run - 1) * slide.x.stride + (slide.x.kernel - 1) * slide.x.dilation + 1;
        const int64_t slots = std::min(span, slide.x.kernel * depthwise_run);
        buffer_bytes = (round_up(slide.z.kernel * slide.y.kernel, 4) * slots + 4) * 128;
    }

    constexpr void plan_winograd() {
        constexpr int64_t most_tiles = 32;  // Their inputs and sums stay in the second-level cache.
        block_tiles = divide_up(tiles(), divide_up(tiles(), most_tiles));
        buffer_bytes = block_tiles * (tile_bytes() + 4 * tile_sums);
        is_staged = true;
        height = std::max(height, 4 * tiles_down() + 2);
        width = std::max(width, 4 * tiles_across() + 2);
    }

    static constexpr int64_t reach(const SlideAxis& axis) {
        return axis.pad + std::max(axis.in, axis.source(axis.out - 1, axis.kernel - 1) + 1);
    }
};

/// The scratch memory of one worker.
struct alignas(64) IntegerBlockScratch {
    /// After each row's columns come the sums of its inputs, if the weights have zero points. A depthwise tile may
    /// overhang the last row.
    uint32_t sums[(IntegerConvLayout::most_block_rows + IntegerConvLayout::depthwise_tile) * integer_sums_stride];
    float scales[integer_block_columns];
    float offsets[integer_block_columns];
    const uint8_t* rows[IntegerConvLayout::most_block_rows];
};

}  // namespace onnxlite::detail
