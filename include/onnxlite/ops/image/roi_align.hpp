// RoiAlign.
#pragma once

#include <algorithm>
#include <cmath>

#include "onnxlite/ops/shared/choice.hpp"

namespace onnxlite::detail::builtin {

struct RoiAlign {
    static constexpr Schema schema{
        .name = "RoiAlign",
        .since = 10,
        .inputs = "X:T rois:T batch_indices:int64",
        .outputs = "Y:T",
        .attributes =
            "coordinate_transformation_mode:string@16- mode:string output_height:int output_width:int "
            "sampling_ratio:int spatial_scale:float",
        .types = {types::floats},
        .family = OpFamily::Pooling,
    };

    using Kernels = TypeList<float, double>;

    struct Params {
        bool is_max = false;
        bool is_half_pixel = false;
        int64_t samples = 0;  ///< In a bin, along each axis. Zero means about one for each pixel.
        float scale = 1;
    };

    /// Along one axis of one bin. It bounds the time that an absurd region takes.
    static constexpr int64_t max_samples = 1 << 14;
    static constexpr int64_t many_samples = 256;  ///< In one bin: enough to be worth a look at the clock.

    ONNXLITE_COLD static constexpr bool read(const NodeContext& context, Params& params) {
        params = {false, context.version() >= 16, context.attributes().integer("sampling_ratio"),
                  context.attributes().real("spatial_scale", 1)};
        if (params.samples > max_samples) {
            return context.invalid("sampling_ratio is above the limit of ", max_samples);
        }
        return read_choice(context, "mode", {"avg", "max"}, params.is_max) &&
               read_choice(context, "coordinate_transformation_mode", {"output_half_pixel", "half_pixel"},
                           params.is_half_pixel);
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input(0);
        const TensorInfo& rois = context.input(1);
        const TensorInfo& indices = context.input(2);
        if (x.rank() != 4 || rois.rank() != 2 || indices.rank() != 1 || differ(rois.dims[1], 4) ||
            differ(rois.dims[0], indices.dims[0])) {
            return context.fail("X ", x.dims, ", rois ", rois.dims, " and batch_indices ", indices.dims,
                                " are not [N, C, H, W], [R, 4] and [R]");
        }
        context.output().set_shape({rois.dims[0], x.dims[1], context.attributes().integer("output_height", 1),
                                    context.attributes().integer("output_width", 1)});
        Params params;
        return read(context, params);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        context.describe_work("bilinear");
        return read(context, params);
    }

    template <class T>
    static bool run(const Params& params, const RunContext& context) {
        const Shape& y = context.output_layout().shape;
        for (int64_t roi = 0; roi < y[0]; ++roi) {
            const int64_t image = context.input<int64_t>(2)[roi];
            if (image < 0 || image >= context.input_layout().shape[0]) {
                return context.fail("batch_indices has the index ", image, ", which is out of range");
            }
            if (!Axis<T>(params, context, roi, 2).is_valid() || !Axis<T>(params, context, roi, 3).is_valid()) {
                return context.fail("region ", roi, " is not finite, or needs more than ", max_samples,
                                    " samples across a bin");
            }
        }
        context.workers().for_ranges(y[0], 16 * y.count(1), [&](int64_t begin, int64_t end, int /*worker*/) {
            for (int64_t roi = begin; roi < end; ++roi) {
                run_region<T>(params, context, roi);
            }
        });
        return true;
    }

private:
    /// Two neighbours, and the weight of the second. `low` is -1 outside the image.
    template <class T>
    struct Sample {
        int64_t low = -1;
        int64_t high = -1;
        T fraction = 0;
    };

    template <class T>
    class Axis {
    public:
        Axis(const Params& params, const RunContext& context, int64_t roi, int axis)
            : size_(context.input_layout().shape[axis]) {
            const T* box = context.input<T>(1) + 4 * roi + (3 - axis);
            const T shift = params.is_half_pixel ? T{0.5} : T{0};
            start_ = box[0] * static_cast<T>(params.scale) - shift;
            const T length = box[2] * static_cast<T>(params.scale) - shift - start_;
            bin_ = (params.is_half_pixel ? length : std::max(length, T{1})) /
                   static_cast<T>(context.output_layout().shape[axis]);
            samples_ = params.samples > 0 ? static_cast<T>(params.samples) : std::max(std::ceil(bin_), T{0});
        }

        bool is_valid() const { return std::isfinite(start_) && std::isfinite(bin_) && samples_ <= max_samples; }
        int64_t samples() const { return static_cast<int64_t>(samples_); }

        Sample<T> sample(int64_t bin, int64_t index) const {
            const T x = start_ + static_cast<T>(bin) * bin_ + (static_cast<T>(index) + T{0.5}) * bin_ / samples_;
            if (!(x >= -1 && x <= static_cast<T>(size_)) || size_ == 0) {
                return {};
            }
            const T inside = std::max(x, T{0});
            const auto low = static_cast<int64_t>(inside);
            return low >= size_ - 1 ? Sample<T>{size_ - 1, size_ - 1, 0}
                                    : Sample<T>{low, low + 1, inside - static_cast<T>(low)};
        }

    private:
        int64_t size_;
        T start_;
        T bin_;
        T samples_;
    };

    template <class T>
    static void run_region(const Params& params, const RunContext& context, int64_t roi) {
        const Shape& x = context.input_layout().shape;
        const Shape& y = context.output_layout().shape;
        const Axis<T> rows(params, context, roi, 2);
        const Axis<T> columns(params, context, roi, 3);
        const int64_t bins = y[2] * y[3];
        const int64_t samples = rows.samples() * columns.samples();
        const T* image = context.input<T>() + context.input<int64_t>(2)[roi] * x.count(1);
        T* out = context.output<T>() + roi * y[1] * bins;
        std::fill_n(out, y[1] * bins, params.is_max && samples > 0 ? -std::numeric_limits<T>::infinity() : 0);
        for (int64_t bin = 0; bin < bins; ++bin) {
            for (int64_t i = 0; i < rows.samples(); ++i) {
                if (samples > many_samples && context.is_cancelled()) {
                    return;
                }
                const Sample<T> row = rows.sample(bin / y[3], i);
                const int64_t count = row.low < 0 ? std::min<int64_t>(columns.samples(), 1) : columns.samples();
                for (int64_t j = 0; j < count; ++j) {
                    add_sample(params, x, image, row, columns.sample(bin % y[3], j), out + bin, bins);
                }
            }
        }
        for (int64_t i = 0; !params.is_max && samples > 0 && i < y[1] * bins; ++i) {
            out[i] /= static_cast<T>(samples);
        }
    }

    /// In all channels. The specification's `max` is over the four weighted pixels, not over their sum.
    template <class T>
    static void add_sample(const Params& params, const Shape& x, const T* image, const Sample<T> row,
                           const Sample<T> column, T* out, int64_t bins) {
        if (row.low < 0 || column.low < 0) {
            for (int64_t channel = 0; params.is_max && channel < x[1]; ++channel) {
                out[channel * bins] = std::max(out[channel * bins], T{0});
            }
            return;
        }
        for (int64_t channel = 0; channel < x[1]; ++channel) {
            const T* upper = image + (channel * x[2] + row.low) * x[3];
            const T* lower = image + (channel * x[2] + row.high) * x[3];
            const T a = (1 - row.fraction) * (1 - column.fraction) * upper[column.low];
            const T b = (1 - row.fraction) * column.fraction * upper[column.high];
            const T c = row.fraction * (1 - column.fraction) * lower[column.low];
            const T d = row.fraction * column.fraction * lower[column.high];
            T& result = out[channel * bins];
            result = params.is_max ? std::max({result, a, b, c, d}) : result + (a + b + c + d);
        }
    }
};

}  // namespace onnxlite::detail::builtin
