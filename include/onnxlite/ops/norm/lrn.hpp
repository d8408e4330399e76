// LRN: local response normalisation across channels.
#pragma once

#include <algorithm>
#include <cmath>

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail::builtin {

struct LRN {
    static constexpr Schema schema{
        .name = "LRN",
        .inputs = "X:T",
        .outputs = "Y:T",
        .attributes = "alpha:float beta:float bias:float size:int!",
        .types = {types::floats},
        .family = OpFamily::Normalization,
    };

    using Kernels = TypeList<float, double>;

    struct Params {
        int64_t planes = 1;
        int64_t channels = 1;
        int64_t inner = 1;
        int64_t size = 1;
        float alpha = 0;
        float beta = 0;
        float bias = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        if (context.attributes().integer("size") < 1) {
            return context.invalid("size must be positive, but is ", context.attributes().integer("size"));
        }
        context.output().set_shape_like(context.input());
        return context.input().rank() >= 2 ||
               context.fail("its input of shape ", context.input().dims, " has no channels");
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        params = {shape.count(0, 2), shape[1], shape.count(2), context.attributes().integer("size")};
        params.alpha = context.attributes().real("alpha", 1e-4F);
        params.beta = context.attributes().real("beta", 0.75F);
        params.bias = context.attributes().real("bias", 1);
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        constexpr int64_t element_cost = 100;
        context.workers().for_ranges(params.planes, params.inner * element_cost, [&](int64_t first, int64_t last, int) {
            for (int64_t plane = first; plane < last && !context.is_cancelled(); ++plane) {
                const int64_t at = plane * params.inner;
                run_plane(params, context.input<T>() + at, context.output<T>() + at, plane % params.channels);
            }
        });
    }

private:
    template <class T>
    static void run_plane(const Params params, const T* x, T* y, int64_t channel) {
        const int64_t first = -std::min(channel, (params.size - 1) / 2);
        const int64_t last = std::min(params.channels - 1 - channel, params.size / 2);
        const T factor = static_cast<T>(params.alpha) / static_cast<T>(params.size);
        for (int64_t i = 0; i < params.inner; ++i) {
            T sum = 0;
            for (int64_t near = first; near <= last; ++near) {
                sum += x[near * params.inner + i] * x[near * params.inner + i];
            }
            const T base = static_cast<T>(params.bias) + factor * sum;
            // Two roots are several times quicker than a power.
            y[i] = x[i] / (params.beta == 0.75F ? std::sqrt(base) * std::sqrt(std::sqrt(base))
                                                : std::pow(base, static_cast<T>(params.beta)));
        }
    }
};

}  // namespace onnxlite::detail::builtin
