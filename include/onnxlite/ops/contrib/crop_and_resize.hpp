// CropAndResize, which tf2onnx writes for TensorFlow's `crop_and_resize`.
#pragma once

#include <algorithm>
#include <cmath>

#include "onnxlite/ops/shared/choice.hpp"
#include "onnxlite/ops/shared/given_numbers.hpp"

namespace onnxlite::detail::builtin {

/// A box is top, left, bottom and right, where 0 is the centre of the first pixel and 1 that of the last.
struct CropAndResize {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "CropAndResize",
        .inputs = "X:T rois:T batch_indices:int32 crop_size:int32",
        .outputs = "Y:T",
        .attributes = "extrapolation_value:float mode:string",
        .types = {DataType::Float | DataType::Float16},
        .family = OpFamily::Pooling,
    };

    using Kernels = TypeList<float>;

    struct Params {
        bool is_nearest = false;
        float outside = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dims& x = context.input(0).dims;
        const Dims& boxes = context.input(1).dims;
        const Dims& images = context.input(2).dims;
        const TensorInfo& size = context.input(3);
        if (x.size() != 4 || boxes.size() != 2 || images.size() != 1 || differ(boxes[1], 4) ||
            differ(boxes[0], images[0]) || differ(size.count(), 2)) {
            return context.fail("its inputs have the shapes ", x, ", ", boxes, ", ", images, " and ", size.dims,
                                "; expected [N, C, H, W], [R, 4], [R] and [2]");
        }
        context.output().set_shape(
            {better_known(boxes[0], images[0]), x[1], whole_value(size, 0), whole_value(size, 1)});
        bool is_nearest = false;
        return read_choice(context, "mode", {"bilinear", "nearest"}, is_nearest);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = {context.attributes().text("mode") == "nearest", context.attributes().real("extrapolation_value")};
        return true;
    }

    template <class T>
    static bool run(const Params& params, const RunContext& context) {
        const Shape& from = context.input_layout().shape;
        const Shape& to = context.output_layout().shape;
        T* out = context.output<T>();
        for (int64_t plane = 0; plane < to[0] * to[1]; ++plane) {
            const T* box = context.input<T>(1) + plane / to[1] * 4;
            const int64_t image = context.input<int32_t>(2)[plane / to[1]];
            if (image < 0 || image >= from[0]) {
                return context.fail("the batch index ", image, " is out of range for ", from[0], " images");
            }
            const T* pixels = context.input<T>() + (image * from[1] + plane % to[1]) * from[2] * from[3];
            for (int64_t row = 0; row < to[2]; ++row) {
                const Sample y = sample(params, box[0], box[2], from[2], row, to[2]);
                for (int64_t column = 0; column < to[3]; ++column) {
                    const Sample x = sample(params, box[1], box[3], from[3], column, to[3]);
                    const auto across = [&](int64_t at) {
                        return x.mix(pixels[at * from[3] + x.low], pixels[at * from[3] + x.high]);
                    };
                    *out++ = x.low < 0 || y.low < 0 ? params.outside : y.mix(across(y.low), across(y.high));
                }
            }
        }
        return true;
    }

private:
    /// The two pixels around a position along one axis.
    struct Sample {
        int64_t low = -1;  ///< -1 outside the image.
        int64_t high = -1;
        float weight = 0;

        float mix(float a, float b) const { return low == high ? a : a + (b - a) * weight; }
    };

    /// The last sample lies exactly on the edge of the box, so that rounding cannot push it out of the image.
    static Sample sample(const Params& params, float start, float end, int64_t size, int64_t index, int64_t count) {
        const auto last = static_cast<float>(size - 1);
        float position = (count == 1 ? (start + end) / 2 : end) * last;
        if (index < count - 1) {
            position =
                start * last + static_cast<float>(index) * ((end - start) * last / static_cast<float>(count - 1));
        }
        if (size == 0 || !(position >= 0 && position <= last)) {
            return {};
        }
        position = params.is_nearest ? std::round(position) : position;
        const auto pixel = [&](float whole) { return std::min(static_cast<int64_t>(whole), size - 1); };
        return {pixel(std::floor(position)), pixel(std::ceil(position)), position - std::floor(position)};
    }
};

}  // namespace onnxlite::detail::builtin
