// Convolution of a band with so few outputs that several neighbouring pixels share a vector of sums. One load holds the
// inputs of all those pixels for a few depths, and a permutation brings each lane its own.
#pragma once

#include "onnxlite/backends/cpu/conv/conv.hpp"
#include "onnxlite/backends/cpu/isa/lane_pattern.hpp"

namespace onnxlite::detail {

/// A padded copy of the input under some rows of the output. A vector may be loaded from any of its floats.
struct PaddedBand {
    const float* data = nullptr;
    int64_t pixel_step = 0;  ///< In floats, like the next two. A pixel's channels are together if they are one plane.
    int64_t row_step = 0;
    int64_t plane_step = 0;
    int64_t planes = 1;
    int64_t first_pixel = 0;  ///< Of the output.
    int64_t rows = 0;         ///< Likewise.
};

inline constexpr int64_t most_shared_depth = 256;

using BandKernel = void (*)(const ConvArgs&, const PaddedBand&);

/// How many pixels fit a vector with their outputs, and with the first input of each.
constexpr int64_t pixels_per_vector(const ConvArgs& args, int64_t pixel_step, int64_t lanes) {
    const int64_t step = args.slide.x.stride * pixel_step;
    const bool is_dense = args.slide.x.dilation == 1 && args.out.stride == args.filter.outputs;
    if (!is_dense || step == 0 || args.filter.outputs == 0 || args.filter.depth() > most_shared_depth) {
        return 1;
    }
    return std::max<int64_t>(std::min({lanes / args.filter.outputs, (lanes - 1) / step + 1, args.slide.x.out}), 1);
}

/// Inputs that follow one another, and that one vector holds for all its pixels.
struct SharedLoad {
    int64_t offset;
    const float* weights;
    const float* weights_end;
};

/// The work on one band. As a range, it is the loads that each vector of sums needs.
class SharedVectors {
public:
    SharedVectors(const ConvArgs& args, const PaddedBand& band, int64_t lanes)
        : inputs(args.filter.outputs, args.slide.x.stride * band.pixel_step),
          channels(1, 1, args.filter.outputs),
          head(args.out.head(false)),
          weight_step(band.planes * panel_columns),
          results(pixels_per_vector(args, band.pixel_step, lanes) * args.filter.outputs),
          args_(args),
          band_(band),
          pixels_(pixels_per_vector(args, band.pixel_step, lanes)) {
        for (int64_t i = 0; args.out.bias != nullptr && i < args.filter.outputs; ++i) {
            bias[i] = args.out.bias[i];
        }
        list_loads(lanes - (pixels_ - 1) * args.slide.x.stride * band.pixel_step);
    }

    const SharedLoad* begin() const { return loads_; }
    const SharedLoad* end() const { return loads_ + load_count_; }

    /// Calls `tile(in, in_step, out, out_step)` for `size` vectors at a time, along the rows or down the columns. The
    /// last vector of a row and the last tile overlap the ones before them, and repeat their results.
    void for_each_tile(int64_t size, const auto& tile) const {
        const Slide& slide = args_.slide;
        const ProductOutput out = args_.out.from(band_.first_pixel, 0);
        const int64_t x_step = slide.x.stride * band_.pixel_step;
        const int64_t y_step = slide.y.stride * band_.row_step;
        const int64_t width = slide.x.out;
        const int64_t along = width >= size * pixels_ ? band_.rows * divide_up(width, size * pixels_) : INT64_MAX;
        const int64_t down = band_.rows >= size ? divide_up(band_.rows, size) * divide_up(width, pixels_) : INT64_MAX;
        const int64_t across = along < down ? pixels_ : 0;
        const int64_t below = along < down || band_.rows < size ? 0 : 1;
        const int64_t tile_width = pixels_ + (size - 1) * across;
        const int64_t tile_height = 1 + (size - 1) * below;
        for (int64_t next_y = 0; next_y < band_.rows; next_y += tile_height) {
            const int64_t y = std::min(next_y, band_.rows - tile_height);
            for (int64_t next_x = 0; next_x < width; next_x += tile_width) {
                const int64_t x = std::min(next_x, width - tile_width);
                tile(band_.data + y * y_step + x * x_step, below * y_step + across * x_step,
                     out.data + (y * width + x) * out.stride, (below * width + across) * out.stride);
            }
        }
        out.finish(band_.rows * width, args_.filter.outputs, head.count);
    }

    LanePattern inputs;
    LanePattern channels;
    float bias[max_lanes] = {};
    EpilogueHead head;
    int64_t weight_step;
    int64_t results;  ///< In one vector.

private:
    void list_loads(int64_t per_load) {
        const int64_t run = args_.filter.width * band_.pixel_step;
        for (int64_t tap = 0; tap < args_.filter.height; ++tap) {
            for (int64_t plane = 0; plane < band_.planes; ++plane) {
                const int64_t offset = tap * args_.slide.y.dilation * band_.row_step + plane * band_.plane_step;
                const float* weights = args_.weights + (tap * run * band_.planes + plane) * panel_columns;
                for (int64_t k = 0; k < run; k += per_load) {
                    loads_[load_count_++] = {offset + k, weights + k * weight_step,
                                             weights + std::min(k + per_load, run) * weight_step};
                }
            }
        }
    }

    const ConvArgs& args_;
    const PaddedBand& band_;
    int64_t pixels_;
    SharedLoad loads_[most_shared_depth];
    size_t load_count_ = 0;
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/shared_vectors.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
