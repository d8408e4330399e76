// AffineGrid.
#pragma once

#include "onnxlite/ops/api/operator.hpp"
#include "onnxlite/ops/shared/odometer.hpp"

namespace onnxlite::detail::builtin {

struct AffineGrid {
    static constexpr Schema schema{
        .name = "AffineGrid",
        .since = 20,
        .inputs = "theta:T size:int64",
        .outputs = "grid:T",
        .attributes = "align_corners:int",
        .types = {types::floats},
    };

    using Kernels = TypeList<float, double>;

    struct Params {
        bool aligns_corners = false;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& theta = context.input();
        const IntList size = context.int_list(1);
        if (size.size() < 0) {
            return true;
        }
        const int64_t axes = size.size() - 2;
        if (axes != 2 && axes != 3) {
            return context.fail("size has ", size.size(), " values; expected 4 or 5");
        }
        const Dims expected{size[0], axes, axes + 1};
        if (theta.rank() != 3 || differ(theta.dims[0], size[0]) || differ(theta.dims[1], axes) ||
            differ(theta.dims[2], axes + 1)) {
            return context.fail("theta has the shape ", theta.dims, "; expected ", expected);
        }
        context.output().set_shape({theta.dims[0]});
        for (int64_t axis = 0; axis < axes; ++axis) {
            context.output().dims.push_back(size[2 + axis]);
        }
        context.output().dims.push_back(axes);
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.aligns_corners = context.attributes().flag("align_corners");
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        Shape points = context.output_layout().shape;
        points.pop_back();
        const int axes = points.rank() - 1;
        T* out = context.output<T>();
        Shape position = origin_of(points);
        do {
            // The columns of theta run from the innermost axis.
            double coordinates[3] = {};
            for (int k = 0; k < axes; ++k) {
                coordinates[k] = normalized(params, position[axes - k], points[axes - k]);
            }
            const T* row = context.input<T>() + position[0] * axes * (axes + 1);
            for (int i = 0; i < axes; ++i, row += axes + 1) {
                auto sum = static_cast<double>(row[axes]);
                for (int k = 0; k < axes; ++k) {
                    sum += static_cast<double>(row[k]) * coordinates[k];
                }
                *out++ = static_cast<T>(sum);
            }
        } while (advance(position, points));
    }

private:
    /// From -1 to 1. A lone aligned point is at -1, as in the specification's function.
    static double normalized(const Params& params, int64_t index, int64_t size) {
        if (!params.aligns_corners) {
            return static_cast<double>(2 * index + 1) / static_cast<double>(size) - 1;
        }
        return size > 1 ? static_cast<double>(2 * index) / static_cast<double>(size - 1) - 1 : -1;
    }
};

}  // namespace onnxlite::detail::builtin
