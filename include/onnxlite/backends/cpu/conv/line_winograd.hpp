// Winograd's method along the vertical axis alone, for windows 3 to 7 rows high and of any width, and for 1-D ones.
//
// Eight input rows are mixed into eight others, each of those goes through a convolution one row high, and the results
// are mixed into 9 - height output rows. Like the 2-D form, it takes the direct form's arguments and packed weights.
#pragma once

#include <algorithm>
#include <utility>

#include "onnxlite/backends/cpu/conv/conv.hpp"
#include "onnxlite/backends/cpu/conv/winograd_outliers.hpp"

namespace onnxlite::detail {

inline constexpr int line_points = 8;

/// `factors[i][j]` is how much of input line i goes into output line j.
struct LineMatrix {
    float factors[line_points][line_points] = {};
};

/// Toom-Cook interpolation at seven small points and at infinity, which comes last.
struct LineTransforms {
    static constexpr int point_one = 1;  ///< Reaches every output with factor 1, so the bias is added there.

    LineMatrix weights;
    LineMatrix inputs;
    LineMatrix outputs;

    constexpr explicit LineTransforms(int64_t height) {
        constexpr int infinity = line_points - 1;
        constexpr double points[infinity] = {0, 1, -1, 2, -2, 0.5, -0.5};
        for (int j = 0; j < line_points; ++j) {
            double product[line_points] = {1};  // Of (x - p) over the other points.
            double distances = 1;
            for (int other = 0; other < infinity; ++other) {
                if (other != j) {
                    multiply_by_root(product, points[other]);
                    distances *= j < infinity ? points[j] - points[other] : 1;
                }
            }
            double power = j < infinity ? 1 : 0;
            for (int i = 0; i < line_points; ++i) {
                inputs.factors[i][j] = static_cast<float>(product[i]);
                weights.factors[i][j] = static_cast<float>(power / distances);
                outputs.factors[j][i] = static_cast<float>(power);
                power *= j < infinity ? points[j] : 0;
            }
        }
        weights.factors[height - 1][infinity] = 1;
        outputs.factors[infinity][line_points - height] = 1;
    }

private:
    static constexpr void multiply_by_root(double* coefficients, double root) {
        for (int i = line_points - 1; i >= 0; --i) {
            coefficients[i] = (i > 0 ? coefficients[i - 1] : 0) - root * coefficients[i];
        }
    }
};

/// Lines of `pixels` by `channels` floats. A null input is zeros; outputs end at the first null one.
struct LineMix {
    const LineMatrix* matrix = nullptr;
    int64_t pixels = 0;
    int64_t channels = 0;
    int64_t in_stride = 0;
    int64_t out_stride = 0;
    const float* in[line_points] = {};
    float* out[line_points] = {};
    bool finds_peak = false;
};

/// The shapes of the convolution and of its parts, and the scratch memory in floats.
struct LineLayout {
    Slide slide;
    FilterShape filter;
    FilterShape row_filter;
    int64_t tile_height = 0;
    int64_t tiles_per_image = 0;
    int64_t block_tiles = 0;
    int64_t direct_size = 0;  ///< The scratch memory of the direct method, on a row of the filter or on all of it.

    constexpr LineLayout(const Slide& whole_slide, const FilterShape& whole) : slide(whole_slide), filter(whole) {
        if (slide.y.is_identity() && !filter.is_narrow()) {  // Each row is a 1-D signal: stand it on end.
            slide = {slide.batch * slide.y.in, slide.x, {}};
            std::swap(filter.height, filter.width);
        }
        row_filter = {1, filter.outputs, filter.inputs, 1, filter.width};
        tile_height = std::max<int64_t>(line_points + 1 - filter.height, 1);
        tiles_per_image = divide_up(slide.y.out, tile_height);
        block_tiles = divide_up(pixels_per_block, std::max<int64_t>(slide.x.out, 1));
        direct_size = std::max(conv_scratch(row_filter, 1), conv_scratch(whole, 1));
    }

    constexpr int64_t tiles() const { return slide.batch * tiles_per_image; }
    constexpr int64_t in_line() const { return slide.x.in * filter.inputs; }
    constexpr int64_t out_line() const { return slide.x.out * filter.outputs; }

    // A spare cache line after each point keeps the eight of them out of one cache set.
    constexpr int64_t weight_stride() const { return round_up(row_filter.packed_floats(), 16) + 16; }
    constexpr int64_t input_stride() const { return round_up(block_tiles * in_line(), 16) + 16; }
    constexpr int64_t sum_stride() const { return round_up(block_tiles * out_line(), 16) + 16; }

    /// Where a worker's part starts, after the weights: inputs, sums, and the direct method's own.
    constexpr int64_t worker_start(int worker) const {
        const int64_t each = line_points * (input_stride() + sum_stride()) + direct_size;
        return line_points * weight_stride() + worker * each;
    }

private:
    static constexpr int64_t pixels_per_block = 36;  // Enough rows in a product to hide fetching its weights.
    static_assert(pixels_per_block <= 64, "the tiles of a block that have outliers are the bits of one word");
};

/// Whether line_winograd_conv can take this convolution and is expected to be quicker than conv.
/// `direct_cost` is below 1 where that would multiply in 16 bits.
constexpr bool suits_line_winograd(const Slide& slide, const FilterShape& filter, double direct_cost = 1) {
    const LineLayout layout(slide, filter);
    const SlideAxis& y = layout.slide.y;
    if (!ONNXLITE_HAS_OS || y.kernel < 3 || y.kernel > 7 || y.stride != 1 || y.dilation != 1 || filter.groups != 1 ||
        layout.row_filter.is_narrow() != filter.is_narrow() || layout.row_filter.packed_floats() > (1 << 20)) {
        return false;
    }
    // In multiply-adds. Mixing costs about 100 for each float of a line, and a call about 4000.
    const auto row_cost = static_cast<double>(layout.row_filter.depth() * filter.outputs);
    const double line_cost = row_cost * static_cast<double>(layout.slide.x.out);
    const double mixing = 100 * static_cast<double>(layout.in_line() + layout.out_line()) + 4000;
    const double winograd = static_cast<double>(layout.tiles()) * (line_points * line_cost + mixing) + 200 * row_cost;
    return winograd < 0.75 * direct_cost * line_cost * static_cast<double>(layout.slide.batch * y.out * y.kernel);
}

/// In floats.
constexpr int64_t line_winograd_scratch(const Slide& slide, const FilterShape& filter, int threads) {
    return LineLayout(slide, filter).worker_start(threads);
}

struct LineKernels {
    BlockKernel multiply;
    /// Returns infinity unless all is finite, and else, with `finds_peak`, about the largest magnitude that it made.
    float (*mix)(const LineMix&);
    bool (*has_outlier)(const ConvArgs&, const Slide&, const OutputArea&, float peak);
};

class LineWinograd {
public:
    LineWinograd(const LineKernels& kernels, const ConvArgs& args)
        : kernels_(kernels), args_(args), layout_(args.slide, args.filter), transforms_(layout_.filter.height) {}

    void run() const {
        transform_weights();
        const int64_t blocks = divide_up(layout_.tiles(), layout_.block_tiles);
        args_.workers.for_each(blocks, [&](int64_t block, int worker) {
            const int64_t first = piece_start(block, blocks, layout_.tiles(), 1);
            run_block(first, piece_start(block + 1, blocks, layout_.tiles(), 1) - first, worker);
        });
    }

private:
    OutputArea area_of(int64_t tile) const {
        const int64_t top = tile % layout_.tiles_per_image * layout_.tile_height;
        return {tile / layout_.tiles_per_image, top, std::min(top + layout_.tile_height, layout_.slide.y.out), 0,
                layout_.slide.x.out};
    }

    /// A tile's outputs follow one another.
    ProductPart part_of(int64_t tile) const {
        const OutputArea area = area_of(tile);
        return {.row = (area.image * layout_.slide.y.out + area.top) * area.right,
                .rows = (area.bottom - area.top) * area.right,
                .column = 0,
                .columns = args_.filter.outputs};
    }

    /// Each panel, or each column of a narrow filter, is one line per row of the window.
    void transform_weights() const {
        const FilterShape& filter = layout_.filter;
        const int64_t line = layout_.row_filter.depth() * (filter.is_narrow() ? 1 : panel_columns);
        const int64_t count = filter.is_narrow() ? filter.outputs : divide_up(filter.outputs, panel_columns);
        args_.workers.for_ranges(count, 100 * line, [&](int64_t begin, int64_t end, int /*worker*/) {
            LineMix mix{&transforms_.weights, end - begin, line, filter.height * line, line};
            for (int64_t i = 0; i < line_points; ++i) {
                mix.in[i] = i < filter.height ? args_.weights + (begin * filter.height + i) * line : nullptr;
                mix.out[i] = args_.scratch + i * layout_.weight_stride() + begin * line;
            }
            kernels_.mix(mix);
        });
    }

    void run_block(int64_t first_tile, int64_t tiles, int worker) const {
        float* inputs = args_.scratch + layout_.worker_start(worker);
        float* sums = inputs + line_points * layout_.input_stride();
        uint64_t outliers = 0;
        for (int64_t tile = 0; tile < tiles; ++tile) {
            outliers |= uint64_t{!transform_input(first_tile + tile, inputs + tile * layout_.in_line())} << tile;
        }
        ConvArgs row{
            .slide = {tiles, {}, layout_.slide.x}, .filter = layout_.row_filter, .in_stride = args_.filter.inputs};
        row.scratch = sums + line_points * layout_.sum_stride();
        for (int64_t point = 0; point < line_points; ++point) {
            row.in = inputs + point * layout_.input_stride();
            row.weights = args_.scratch + point * layout_.weight_stride();
            row.out = {sums + point * layout_.sum_stride(), args_.filter.outputs};
            row.out.bias = point == LineTransforms::point_one ? args_.out.bias : nullptr;
            run_conv(kernels_.multiply, row);
        }
        for (int64_t tile = 0; tile < tiles; ++tile) {
            if ((outliers >> tile & 1) != 0 || !transform_output(first_tile + tile, sums + tile * layout_.out_line())) {
                conv_directly(kernels_.multiply, args_, part_of(first_tile + tile), row.scratch);
            }
        }
    }

    /// Returns false if the tile has an outlier.
    bool transform_input(int64_t tile, float* to) const {
        const Slide& slide = layout_.slide;
        const OutputArea area = area_of(tile);
        const int64_t top = slide.y.source(area.top);
        LineMix mix{&transforms_.inputs, slide.x.in, args_.filter.inputs, args_.in_stride, args_.filter.inputs};
        mix.finds_peak = true;
        for (int64_t i = 0; i < line_points; ++i) {
            const int64_t pixel = (area.image * slide.y.in + top + i) * slide.x.in;
            mix.in[i] = slide.y.contains(top + i) ? args_.in + pixel * args_.in_stride : nullptr;
            mix.out[i] = to + i * layout_.input_stride();
        }
        return !kernels_.has_outlier(args_, slide, area, kernels_.mix(mix));
    }

    /// Returns false if the transforms overflowed, or made NaN of an infinite weight.
    bool transform_output(int64_t tile, const float* from) const {
        const Slide& slide = layout_.slide;
        const ProductPart part = part_of(tile);
        const ProductOutput out = args_.out.from(part.row, 0);
        LineMix mix{&transforms_.outputs, slide.x.out, args_.filter.outputs, args_.filter.outputs, out.stride};
        for (int64_t i = 0; i < line_points; ++i) {
            mix.in[i] = from + i * layout_.sum_stride();
            mix.out[i] = i * slide.x.out < part.rows ? out.data + i * slide.x.out * out.stride : nullptr;
        }
        const bool is_finite = kernels_.mix(mix) < float_infinity;
        out.finish(part.rows, args_.filter.outputs);
        return is_finite;
    }

    LineKernels kernels_;
    const ConvArgs& args_;
    LineLayout layout_;
    LineTransforms transforms_;
};

}  // namespace onnxlite::detail

#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/conv/line_winograd.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
