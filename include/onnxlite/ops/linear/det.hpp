// Det.
#pragma once

#include <algorithm>
#include <cmath>

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail::builtin {

struct Det {
    static constexpr Schema schema{
        .name = "Det",
        .since = 11,
        .inputs = "X:T",
        .outputs = "Y:T",
        .types = {types::floats},
    };

    using Kernels = TypeList<float, double>;

    struct Params {
        int64_t count = 1;
        int64_t size = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        Dims dims = context.input().dims;
        if (dims.size() < 2 || differ(dims.back(), dims[dims.size() - 2])) {
            return context.fail("its input of shape ", dims, " does not hold square matrices");
        }
        dims.resize(dims.size() - 2);
        context.output().set_shape(dims);
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = {context.output_shape().count(), context.input_shape().back()};
        context.add_scratch<double>(params.size * params.size);
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        const int64_t area = params.size * params.size;
        for (int64_t i = 0; i < params.count; ++i) {
            std::copy_n(context.input<T>() + i * area, area, context.scratch<double>());
            context.output<T>()[i] = static_cast<T>(eliminate(context.scratch<double>(), params.size));
        }
    }

private:
    /// Gaussian elimination with partial pivoting, which destroys the matrix.
    static double eliminate(double* matrix, int64_t size) {
        double determinant = 1;
        for (int64_t k = 0; k < size; ++k) {
            double* top = matrix + k * size;
            double* pivot = top;
            for (double* row = top + size; row != matrix + size * size; row += size) {
                pivot = std::abs(row[k]) > std::abs(pivot[k]) || std::isnan(row[k]) ? row : pivot;
            }
            if (pivot != top) {
                std::swap_ranges(top + k, top + size, pivot + k);
                determinant = -determinant;
            }
            determinant *= top[k];
            for (double* row = top + size; top[k] != 0 && row != matrix + size * size; row += size) {
                const double factor = row[k] / top[k];
                for (int64_t i = k + 1; i < size; ++i) {
                    row[i] -= factor * top[i];
                }
            }
        }
        return determinant;
    }
};

}  // namespace onnxlite::detail::builtin
