// Convolution of an image with few channels. A band of it is copied with its padding, after which every window has
// its inputs at the same offsets, in either layout, and the whole depth is one loop.
#pragma once

#include <algorithm>
#include <cstddef>

#include "onnxlite/backends/cpu/conv/shared_vectors.hpp"

namespace onnxlite::detail {

inline constexpr int64_t most_band_depth = 512;
inline constexpr int64_t most_band_padding = 512;  // Padding takes memory here.

constexpr bool fits_bands(const FilterShape& filter) {
    return ONNXLITE_HAS_OS && filter.groups == 1 && filter.planes == 1 && !filter.is_narrow() && !filter.is_lanewise &&
           filter.depth() <= most_band_depth;
}

/// A band of output rows, and the padded input under it.
struct BandLayout {
    int64_t rows = 0;
    int64_t height = 0;
    int64_t width = 0;
    int64_t channels = 0;

    constexpr BandLayout(const Slide& slide, const FilterShape& filter)
        : rows(std::clamp<int64_t>(pixels_per_band / std::max<int64_t>(slide.x.out, 1), 1,
                                   std::max<int64_t>(slide.y.out, 1))),
          height(span_of(slide.y, rows)),
          width(span_of(slide.x, slide.x.out)),
          channels(filter.inputs) {}

    static constexpr int64_t span_of(const SlideAxis& axis, int64_t outputs) {
        return axis.source(outputs - 1, axis.kernel - 1) + axis.pad + 1;
    }

    /// In floats, with room for a vector that starts at the last.
    constexpr int64_t size() const { return round_up(height * width * channels, max_lanes) + max_lanes; }

private:
    static constexpr int64_t pixels_per_band = 1024;  // Rows that two bands share are copied twice.
};

/// Whether banded_conv can take this convolution and is expected to be quicker than conv.
constexpr bool suits_bands(const Slide& slide, const FilterShape& filter) {
    const auto is_modest = [](const SlideAxis& axis) {
        return BandLayout::span_of(axis, axis.out) <= axis.in + 2 * most_band_padding;
    };
    constexpr int64_t widest = 4096;  // A longer row leaves the cache, and cannot be shared between threads.
    return slide.x.out <= widest && fits_bands(filter) && filter.inputs <= 16 && slide.taps() > 1 &&
           slide.out_pixels() >= 4 * tile_rows && is_modest(slide.y) && is_modest(slide.x);
}

class BandedConv {
public:
    /// `band_kernel` may be null. Otherwise it takes the place of `kernel`.
    BandedConv(BlockKernel kernel, BandKernel band_kernel, const ConvArgs& args, bool is_channels_first)
        : kernel_(kernel),
          band_kernel_(band_kernel),
          args_(args),
          layout_(args.slide, args.filter),
          is_channels_first_(is_channels_first),
          pixel_size_(is_channels_first ? 1 : layout_.channels) {
        const int64_t channel_step = is_channels_first ? layout_.height * layout_.width : 1;
        std::ptrdiff_t* offset = offsets_;
        for (int64_t y = 0; y < args.filter.height; ++y) {
            for (int64_t x = 0; x < args.filter.width; ++x) {
                const int64_t pixel = y * args.slide.y.dilation * layout_.width + x * args.slide.x.dilation;
                for (int64_t channel = 0; channel < layout_.channels; ++channel) {
                    *offset++ = static_cast<std::ptrdiff_t>(pixel * pixel_size_ + channel * channel_step);
                }
            }
        }
    }

    void run() const {
        const Slide& slide = args_.slide;
        const int64_t bands = divide_up(slide.y.out, layout_.rows);
        const Workers workers =
            workers_for(args_.workers, slide.out_pixels() * args_.filter.outputs, args_.filter.depth());
        workers.for_each(slide.batch * bands, [&](int64_t index, int worker) {
            const int64_t first_row = index % bands * layout_.rows;
            const int64_t rows = std::min(layout_.rows, slide.y.out - first_row);
            float* band = args_.scratch + worker * layout_.size();
            copy_band(index / bands, first_row, rows, band);
            const int64_t first_pixel = (index / bands * slide.y.out + first_row) * slide.x.out;
            if (band_kernel_ != nullptr) {
                band_kernel_(args_, padded(band, first_pixel, rows));
            } else {
                multiply_band(band, first_pixel, rows * slide.x.out, index / bands, first_row + rows);
            }
        });
    }

private:
    PaddedBand padded(const float* band, int64_t first_pixel, int64_t rows) const {
        const int64_t row_step = layout_.width * pixel_size_;
        return {
            band,        pixel_size_, row_step, layout_.height * row_step, is_channels_first_ ? layout_.channels : 1,
            first_pixel, rows};
    }

    void copy_band(int64_t image, int64_t first_row, int64_t rows, float* band) const {
        const Slide& slide = args_.slide;
        const int64_t planes = is_channels_first_ ? layout_.channels : 1;
        const int64_t stride = is_channels_first_ ? 1 : args_.in_stride;
        for (int64_t plane = 0; plane < planes; ++plane) {
            for (int64_t row = 0; row < BandLayout::span_of(slide.y, rows); ++row) {
                const int64_t y = slide.y.source(first_row) + row;
                float* to = band + (plane * layout_.height + row) * layout_.width * pixel_size_;
                if (slide.y.contains(y)) {
                    copy_row(args_.in + ((image * planes + plane) * slide.y.in + y) * slide.x.in * stride, stride, to);
                } else {
                    std::fill_n(to, layout_.width * pixel_size_, 0.0F);
                }
            }
        }
    }

    void copy_row(const float* from, int64_t stride, float* to) const {
        const int64_t before = std::min(args_.slide.x.pad, layout_.width);
        const int64_t count = std::min(args_.slide.x.in, layout_.width - before);
        to = std::fill_n(to, before * pixel_size_, 0.0F);
        const int64_t run = stride == pixel_size_ ? count : 1;
        for (int64_t x = 0; x < count; x += run) {
            to = std::copy_n(from + x * stride, run * pixel_size_, to);
        }
        std::fill_n(to, (layout_.width - before - count) * pixel_size_, 0.0F);
    }

    /// Asks for the inputs that the next band, from `first_row` on, adds for its outputs `[first, last)`. Otherwise
    /// copying it would wait for memory while the multipliers idle.
    void prefetch_band(int64_t image, int64_t first_row, int64_t first, int64_t last) const {
        const Slide& slide = args_.slide;
        const int64_t planes = is_channels_first_ ? layout_.channels : 1;
        const int64_t bytes = (is_channels_first_ ? 1 : args_.in_stride) * int64_t{sizeof(float)};
        if (slide.y.stride > 4 || slide.x.stride > 4 || bytes > 64) {  // Most of those lines may never be read.
            return;
        }
        const int64_t line = slide.y.source(first_row - 1, slide.y.kernel - 1) + 1;
        const int64_t step = slide.y.stride * slide.x.stride * bytes;
        for (int64_t plane = 0; plane < planes; ++plane) {
            const int64_t start = ((image * planes + plane) * slide.y.in + line) * slide.x.in * bytes;
            for (int64_t at = first * step; at < last * step; at += 64) {
                prefetch_far(args_.in, start + at);
            }
        }
    }

    void multiply_band(const float* band, int64_t first_pixel, int64_t pixels, int64_t image, int64_t next_row) const {
        const Slide& slide = args_.slide;
        RowPointers pointers;
        ProductBlock block{.segments = &pointers, .depth = args_.filter.depth(), .columns = args_.filter.outputs};
        block.weights = args_.weights;
        block.panel_stride = block.depth * panel_columns;
        block.offsets = offsets_;
        for (int64_t done = 0; done < pixels; done += block_rows) {
            block.rows = std::min(block_rows, pixels - done);
            int64_t y = done / slide.x.out;
            for (int64_t filled = 0, x = done % slide.x.out; filled < block.rows; ++y, x = 0) {
                const int64_t run = std::min(slide.x.out - x, block.rows - filled);
                point_at(band + (y * slide.y.stride * layout_.width + x * slide.x.stride) * pixel_size_,
                         slide.x.stride * pixel_size_, run, pointers.row + filled);
                filled += run;
            }
            pointers.repeat_last(block.rows);
            block.out = args_.out.from(first_pixel + done, 0);
            prefetch_band(image, next_row, done, done + block.rows);
            kernel_(block);
        }
    }

    BlockKernel kernel_;
    BandKernel band_kernel_;
    const ConvArgs& args_;
    BandLayout layout_;
    bool is_channels_first_;
    int64_t pixel_size_;
    std::ptrdiff_t offsets_[most_band_depth];
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/banded_conv.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
