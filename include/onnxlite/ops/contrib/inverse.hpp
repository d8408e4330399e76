// Inverse, which PyTorch's exporter writes for `torch.inverse`. A singular matrix gives infinities and NaNs.
#pragma once

#include <cmath>

#include "onnxlite/ops/contrib/expansion.hpp"

namespace onnxlite::detail::builtin {

struct Inverse {
    static constexpr Schema schema = contrib_schema("Inverse", "X:T", {}, OpFamily::Other);

    using Kernels = TypeList<float, double>;

    struct Params {
        int64_t size = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dims& dims = context.input().dims;
        if (dims.size() < 2 || differ(dims.back(), dims[dims.size() - 2])) {
            return context.fail("its input of shape ", dims, " does not hold square matrices");
        }
        context.output().set_shape(dims);
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.size = context.input_shape().back();
        context.add_scratch<double>(2 * params.size * params.size);
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        const int64_t size = params.size;
        auto* rows = context.scratch<double>();
        for (int64_t first = 0; first < context.input_layout().count; first += size * size) {
            for (int64_t i = 0; i < size * size; ++i) {
                double* place = rows + i + i / size * size;
                place[0] = static_cast<double>(context.input<T>()[first + i]);
                place[size] = i / size == i % size ? 1 : 0;
            }
            eliminate(rows, size);
            for (int64_t i = 0; i < size * size; ++i) {
                context.output<T>()[first + i] = static_cast<T>(rows[i + (i / size + 1) * size]);
            }
        }
    }

private:
    /// Gauss-Jordan elimination with partial pivoting, which turns the rows of [X | I] into those of [I | inverse].
    static void eliminate(double* rows, int64_t size) {
        const int64_t width = 2 * size;
        double* const end = rows + size * width;
        for (int64_t k = 0; k < size; ++k) {
            double* top = rows + k * width;
            double* pivot = top;
            for (double* row = top; row != end; row += width) {
                pivot = std::abs(row[k]) > std::abs(pivot[k]) ? row : pivot;
            }
            const double divisor = pivot[k];
            for (int64_t i = k; i < width; ++i) {
                top[i] = std::exchange(pivot[i], top[i]) / divisor;
            }
            for (double* row = rows; row != end; row += width) {
                const double factor = row[k];
                for (int64_t i = k; row != top && i < width; ++i) {
                    row[i] -= factor * top[i];
                }
            }
        }
    }
};

}  // namespace onnxlite::detail::builtin
