// MaxRoiPool. The specification gives no formula, so bins are cut as in Fast R-CNN and ONNX Runtime.
#pragma once

#include <algorithm>
#include <cmath>

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail::builtin {

struct MaxRoiPool {
    static constexpr Schema schema{
        .name = "MaxRoiPool",
        .inputs = "X:T rois:T",
        .outputs = "Y:T",
        .attributes = "pooled_shape:ints! spatial_scale:float",
        .types = {types::floats},
        .family = OpFamily::Pooling,
    };

    using Kernels = TypeList<float, double>;

    struct Params {
        float scale = 1;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& x = context.input(0);
        const TensorInfo& rois = context.input(1);
        const std::span<const int64_t> pooled = context.attributes().ints("pooled_shape");
        if (x.rank() != 4 || rois.rank() != 2 || differ(rois.dims[1], 5)) {
            return context.fail("X ", x.dims, " and rois ", rois.dims, " are not [N, C, H, W] and [R, 5]");
        }
        if (pooled.size() != 2) {
            return context.invalid("pooled_shape has ", pooled.size(), " values; expected 2");
        }
        context.output().set_shape({rois.dims[0], x.dims[1], pooled[0], pooled[1]});
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.scale = context.attributes().real("spatial_scale", 1);
        return true;
    }

    template <class T>
    static bool run(const Params& params, const RunContext& context) {
        const Shape& x = context.input_layout().shape;
        const Shape& y = context.output_layout().shape;
        for (int64_t roi = 0; roi < y[0]; ++roi) {
            const T* box = context.input<T>(1) + 5 * roi;
            if (!(box[0] >= 0 && static_cast<double>(box[0]) < static_cast<double>(x[0]))) {
                return context.fail("the batch index of region ", roi, " is out of range");
            }
            const T* image = context.input<T>() + static_cast<int64_t>(box[0]) * x.count(1);
            for (int64_t bin = 0; bin < y[2] * y[3]; ++bin) {
                const Range rows = bin_range(params, box[2], box[4], bin / y[3], y[2], x[2]);
                const Range columns = bin_range(params, box[1], box[3], bin % y[3], y[3], x[3]);
                for (int64_t channel = 0; channel < y[1]; ++channel) {
                    context.output<T>()[(roi * y[1] + channel) * y[2] * y[3] + bin] =
                        highest(image + channel * x[2] * x[3], x[3], rows, columns);
                }
            }
        }
        return true;
    }

private:
    struct Range {
        int64_t begin;
        int64_t end;
    };

    template <class T>
    static Range bin_range(const Params& params, T from, T to, int64_t bin, int64_t bins, int64_t size) {
        const T start = std::round(from * static_cast<T>(params.scale));
        const T length = std::max(std::round(to * static_cast<T>(params.scale)) - start + 1, T{1});
        const T step = length / static_cast<T>(bins);
        const auto inside = [&](T x) {
            return x > 0 ? (x < static_cast<T>(size) ? static_cast<int64_t>(x) : size) : 0;
        };
        return {inside(start + std::floor(static_cast<T>(bin) * step)),
                inside(start + std::ceil(static_cast<T>(bin + 1) * step))};
    }

    /// An empty bin gives zero.
    template <class T>
    static T highest(const T* plane, int64_t width, Range rows, Range columns) {
        if (rows.begin >= rows.end || columns.begin >= columns.end) {
            return 0;
        }
        T result = plane[rows.begin * width + columns.begin];
        for (int64_t row = rows.begin; row < rows.end; ++row) {
            for (int64_t column = columns.begin; column < columns.end; ++column) {
                result = std::max(result, plane[row * width + column]);
            }
        }
        return result;
    }
};

}  // namespace onnxlite::detail::builtin
