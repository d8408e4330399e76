// 3x3 convolution by Winograd's F(4x4, 3x3), which needs 36 multiplies for 16 outputs where the direct form needs 144.
// See Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks" (2016).
//
// It takes the direct form's arguments and packed weights, and transforms the weights as it runs. That costs a few
// percent, and saves keeping and fetching weights four times the size.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "onnxlite/backends/cpu/conv/conv.hpp"
#include "onnxlite/backends/cpu/conv/window_tile.hpp"
#include "onnxlite/backends/cpu/conv/winograd_outliers.hpp"
#include "onnxlite/backends/cpu/conv/winograd_transforms.hpp"

namespace onnxlite::detail {

/// A tile has 4x4 outputs, and 6x6 inputs or transformed points.
inline constexpr int winograd_outputs = 4;
inline constexpr int winograd_inputs = 6;
inline constexpr int winograd_points = winograd_inputs * winograd_inputs;

/// How the tiles are cut into blocks, and where everything lies in the scratch memory. Sizes are in floats.
///
/// For each point, a block's inputs are `[channels / 16][tile][16]`, its sums `[tile][16]`, and the weights of a panel
/// `[channel][16]`. A spare cache line after each point keeps the 36 of them out of one cache set.
struct WinogradLayout {
    int64_t tiles_y = 0;
    int64_t tiles_x = 0;
    int64_t tiles = 0;
    int64_t depth = 0;  ///< Input channels, rounded up to the inner loop's four.
    int64_t panels = 0;
    bool shares_weights = false;  ///< Transformed once for all blocks, not piece by piece for each.
    int64_t blocks = 0;
    int64_t block_tiles = 0;  ///< Room in a block.
    int64_t pass_depth = 0;
    int64_t direct_size = 0;  ///< The scratch memory of the direct method.

    constexpr WinogradLayout(const Slide& slide, const FilterShape& filter)
        : tiles_y(divide_up(slide.y.out, winograd_outputs)),
          tiles_x(divide_up(slide.x.out, winograd_outputs)),
          tiles(slide.batch * tiles_y * tiles_x),
          depth(round_up(filter.inputs, 4)),
          panels(divide_up(filter.outputs, panel_columns)),
          shares_weights(tiles > most_tiles && depth * panels * panel_columns <= most_shared_weights),
          blocks(divide_up(tiles, shares_weights ? cached_tiles : most_tiles)),
          block_tiles(blocks == 1 ? round_up(tiles, 4) : round_up(divide_up(tiles, blocks), tile_unit)),
          pass_depth(shares_weights ? depth : std::min<int64_t>(depth, tiles <= few_tiles ? 32 : 64)),
          direct_size(conv_scratch(filter, 1)) {}

    constexpr int64_t first_tile(int64_t block) const { return piece_start(block, blocks, tiles, tile_unit); }

    constexpr int64_t input_stride() const { return block_tiles * round_up(depth, 16) + 16; }
    constexpr int64_t sum_stride() const { return block_tiles * panel_columns + 16; }
    constexpr int64_t weight_stride() const { return pass_depth * panel_columns + 16; }
    constexpr int64_t panel_size() const { return winograd_points * weight_stride(); }
    constexpr int64_t shared_size() const { return shares_weights ? panels * panel_size() : 0; }

    /// A WinogradProgress, then inputs, sums and one row of points of a piece of weights. The direct method
    /// borrows the place of the last two.
    constexpr int64_t worker_size() const {
        const int64_t weights = shares_weights ? 0 : winograd_inputs * weight_stride();
        return 16 + winograd_points * input_stride() + std::max(winograd_points * sum_stride() + weights, direct_size);
    }

private:
    static constexpr int64_t tile_unit = 12;                   // Whole register tiles on every instruction set.
    static constexpr int64_t cached_tiles = 24;                // Their inputs stay in the second-level cache.
    static constexpr int64_t most_tiles = 60;                  // Transforming weights for this many costs about 5%.
    static constexpr int64_t most_shared_weights = 160 * 160;  // Under 4 MB once transformed.
    // A row of points 32 channels deep fits the first-level cache. With more tiles, reloading their sums costs more.
    static constexpr int64_t few_tiles = 8;
    static_assert(most_tiles <= 64, "the tiles of a block that have outliers are the bits of one word");
};

/// Whether winograd_conv can take this convolution and is expected to be quicker than conv.
/// `direct_cost` is below 1 where that would multiply in 16 bits.
constexpr bool suits_winograd(const Slide& slide, const FilterShape& filter, double direct_cost = 1) {
    const auto fits = [](const SlideAxis& axis) { return axis.kernel == 3 && axis.stride == 1 && axis.dilation == 1; };
    if (!ONNXLITE_HAS_OS || !fits(slide.y) || !fits(slide.x) || filter.groups != 1 || filter.is_narrow() ||
        filter.inputs < 8 || filter.outputs == 0 || slide.out_pixels() == 0) {
        return false;
    }
    // In multiply-adds. A transform is counted per channel of a tile, or per pair of channels for the weights.
    const WinogradLayout layout(slide, filter);
    const auto tiles = static_cast<double>(std::max<int64_t>(layout.tiles, 4));
    const auto inputs = static_cast<double>(filter.inputs);
    const auto outputs = static_cast<double>(layout.panels * panel_columns);
    const double winograd = (winograd_points * tiles + 150) * inputs * outputs + 250 * tiles * (inputs + outputs);
    // The direct method also pays for the lanes that a partial panel leaves idle, and for most of them with wide
    // vectors.
    const double columns = (static_cast<double>(filter.outputs) + 3 * outputs) / 4;
    const double direct = 9 * static_cast<double>(slide.out_pixels()) * inputs * columns;
    return winograd < 0.8 * direct_cost * direct;
}

/// In floats.
constexpr int64_t winograd_scratch(const Slide& slide, const FilterShape& filter, int threads) {
    const WinogradLayout layout(slide, filter);
    return std::max(layout.shared_size() + threads * layout.worker_size(), conv_scratch(filter, threads));
}

/// What a worker remembers between tasks, at the start of its scratch memory.
struct WinogradProgress {
    int64_t transformed_block = -1;
    uint64_t outliers = 0;  ///< A bit for each tile of that block that must be computed directly.
    bool all_finite = true;

    static WinogradProgress read(const float* scratch) {
        WinogradProgress progress;
        std::memcpy(static_cast<void*>(&progress), scratch, sizeof progress);
        return progress;
    }

    void write(float* scratch) const { std::memcpy(scratch, this, sizeof *this); }
};

/// The top left output of a tile.
struct WinogradTile {
    int64_t image = 0;
    int64_t y = 0;
    int64_t x = 0;

    WinogradTile(const WinogradLayout& layout, int64_t tile)
        : image(tile / layout.tiles_x / layout.tiles_y),
          y(tile / layout.tiles_x % layout.tiles_y * winograd_outputs),
          x(tile % layout.tiles_x * winograd_outputs) {}

    int64_t pixel(const Slide& slide) const { return (image * slide.y.out + y) * slide.x.out + x; }

    /// The outputs of this tile and of those after it in its row.
    OutputArea area(const Slide& slide, int64_t tiles_in_row = 1) const {
        return {image, y, std::min(y + winograd_outputs, slide.y.out), x,
                std::min(x + tiles_in_row * winograd_outputs, slide.x.out)};
    }

    void advance(const Slide& slide, int64_t tiles_in_row = 1) {
        x += tiles_in_row * winograd_outputs;
        if (x >= slide.x.out) {
            x = 0;
            y += winograd_outputs;
        }
        if (y >= slide.y.out) {
            y = 0;
            ++image;
        }
    }
};

/// A block of tiles, and the memory of the worker that has it.
struct WinogradBlock {
    const ConvArgs& args;
    const WinogradLayout& layout;
    WinogradTile first;
    int64_t tiles;
    float* inputs;
    float* sums;
    float* weights;
};

/// Some panels of one block.
struct WinogradTask {
    int64_t block;
    int64_t first_panel;
    int64_t last_panel;
    float* scratch;

    WinogradBlock block_of(const ConvArgs& args, const WinogradLayout& layout) const {
        const int64_t first = layout.first_tile(block);
        float* inputs = scratch + 16;
        float* sums = inputs + winograd_points * layout.input_stride();
        float* weights = sums + winograd_points * layout.sum_stride();
        return {args, layout, {layout, first}, layout.first_tile(block + 1) - first, inputs, sums, weights};
    }
};

/// Computes the columns `[first, last)` of the tiles in `outliers` directly, neighbours in a row together.
inline void redo_winograd_tiles(BlockKernel kernel, const WinogradBlock& block, uint64_t outliers, int64_t first,
                                int64_t last) {
    const Slide& slide = block.args.slide;
    for (WinogradTile tile = block.first; outliers != 0;) {
        const OutputArea area = tile.area(slide, std::countr_one(outliers));
        const int64_t width = area.right - area.left;
        for (int64_t y = 0; y < area.bottom - area.top; ++y) {
            const ProductPart part{
                .row = tile.pixel(slide) + y * slide.x.out, .rows = width, .column = first, .columns = last - first};
            conv_directly(kernel, block.args, part, block.sums);
        }
        const int64_t passed = std::max<int64_t>(divide_up(width, winograd_outputs), 1);
        outliers >>= passed;
        tile.advance(slide, passed);
    }
}

using WinogradKernel = void (*)(const ConvArgs&, const WinogradLayout&, const WinogradTask&);

/// Returns whether every result is finite. Threads that share a block each transform its inputs for themselves.
inline bool run_winograd_tasks(const ConvArgs& args, const WinogradLayout& layout, WinogradKernel kernel) {
    const int threads = args.workers.count;
    const int64_t pieces = threads == 1 ? 1 : std::min(divide_up(int64_t{8} * threads, layout.blocks), layout.panels);
    const auto scratch_of = [&](int worker) {
        return args.scratch + layout.shared_size() + worker * layout.worker_size();
    };
    for (int worker = 0; worker < threads; ++worker) {
        WinogradProgress{}.write(scratch_of(worker));
    }
    args.workers.for_each(layout.blocks * pieces, [&](int64_t index, int worker) {
        const int64_t first = piece_start(index % pieces, pieces, layout.panels, 1);
        const int64_t last = piece_start(index % pieces + 1, pieces, layout.panels, 1);
        kernel(args, layout, {index / pieces, first, last, scratch_of(worker)});
    });
    bool all_finite = true;
    for (int worker = 0; worker < threads; ++worker) {
        all_finite = all_finite && WinogradProgress::read(scratch_of(worker)).all_finite;
    }
    return all_finite;
}

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/winograd_few_tiles.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/winograd.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
