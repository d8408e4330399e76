// How an integer convolution finds its inputs, cuts up its work and uses its scratch memory.
#pragma once

#include "onnxlite/backends/cpu/integer/integer_finish.hpp"
#include "onnxlite/ops/loops/slide.hpp"

namespace onnxlite::detail {

/// Images have their channels last. A matrix product is a 1x1 convolution of an image that is one pixel wide.
///
/// The inner loops read unsigned bytes in fours and know no borders. An input that does not allow this is first
/// *staged*: copied with its padding.
struct IntegerConvLayout {
    static constexpr int64_t most_block_rows = 64;

    Slide slide;
    IntegerWeightShape weights;
    bool is_staged = false;
    int64_t planes = 0;  ///< Of the image that the inner loops read.
    int64_t height = 0;
    int64_t width = 0;
    int64_t pitch = 0;  ///< The bytes between its pixels.
    int64_t block_rows = 1;

    constexpr IntegerConvLayout() = default;

    constexpr IntegerConvLayout(const Slide& window, const IntegerWeightShape& shape, bool is_signed)
        : slide(window),
          weights(shape),
          planes(reach(window.z)),
          height(reach(window.y)),
          width(reach(window.x)),
          pitch(shape.in_channels()) {
        const bool reads_past_pixel = shape.is_depthwise ? pitch % panel_channels != 0 : shape.channels % 4 != 0;
        // Rows this far apart would compete for a few sets of the first-level cache.
        const bool thrashes = pitch % 512 == 0 && slide.out_pixels() > 8;
        is_staged = is_signed || reads_past_pixel || thrashes || planes != slide.z.in || height != slide.y.in ||
                    width != slide.x.in;
        pitch += thrashes ? 64 : 0;
        const int64_t even_share = divide_up(slide.out_pixels(), divide_up(slide.out_pixels(), most_block_rows));
        block_rows = round_up(even_share, 8);
    }

    constexpr int64_t row_blocks() const { return divide_up(slide.out_pixels(), block_rows); }
    constexpr int64_t blocks_per_group() const { return divide_up(weights.columns, integer_block_columns); }
    constexpr int64_t column_blocks() const { return weights.groups * blocks_per_group(); }

    /// The last reads go up to this far beyond a staged image.
    static constexpr int64_t slack = panel_channels;

private:
    static constexpr int64_t reach(const SlideAxis& axis) {
        return axis.pad + std::max(axis.in, axis.source(axis.out - 1, axis.kernel - 1) + 1);
    }
};

/// The scratch memory of one worker.
struct alignas(64) IntegerBlockScratch {
    /// After each row's columns come the sums of its inputs, if the weights have zero points.
    uint32_t sums[IntegerConvLayout::most_block_rows * integer_sums_stride];
    float scales[integer_block_columns];
    float offsets[integer_block_columns];
    const uint8_t* rows[IntegerConvLayout::most_block_rows];
};

}  // namespace onnxlite::detail
