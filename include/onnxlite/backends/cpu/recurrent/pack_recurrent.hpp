// Packs W or R of a recurrent layer, with its half of the bias.
#pragma once

#include "onnxlite/backends/cpu/product/pack.hpp"
#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// The output is one packed matrix and then one row of biases. Its columns are the gates of each direction, every
/// gate padded to whole panels.
struct PackRecurrent {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "PackRecurrent",
        .inputs = "weights:float bias:float?",
        .outputs = "packed:float",

        .unaligned = 0b11,
    };

    struct Spec {
        int64_t gates = 0;
        int64_t half = 0;  ///< Of the bias: 0 for W, and 1 for R.

        constexpr bool operator==(const Spec&) const = default;
    };

    using Params = Spec;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dims& weights = context.input().dims;
        if (context.has_input(1)) {
            const Dims& bias = context.input(1).dims;
            if (bias.size() != 2 || differ(bias[0], weights[0]) || differ(bias[1], weights[1] * 2)) {
                return context.fail("B has the shape ", bias, "; expected ", Dims{weights[0], weights[1] * 2});
            }
        }
        const int64_t gates = context.spec<Spec>().gates;
        const int64_t width = round_up(weights[1].value() / gates, panel_columns);
        context.output().set_shape({weights[2] + 1, weights[0] * gates * width});
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params = context.spec<Spec>();
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const Shape& shape = context.input_layout().shape;
        const int64_t hidden = shape[1] / params.gates;
        const int64_t width = round_up(hidden, panel_columns);
        const int64_t depth = shape[2];
        const int64_t blocks = shape[0] * params.gates;
        const Unaligned<float> given_bias = context.unaligned_input<float>(1);
        for (int64_t block = 0; block < blocks; ++block) {
            const Unaligned<float> rows = context.unaligned_input<float>(0) + block * hidden * depth;
            const UnpackedMatrix source{rows.bytes, depth, hidden, depth, true};
            float* packed = context.output<float>() + block * width * depth;
            dispatch(context.isa(), [&](auto tag) { pack_matrix(tag, source, packed); });

            float* bias = context.output<float>() + (blocks * depth + block) * width;
            const int64_t first = (block + (block / params.gates + params.half) * params.gates) * hidden;
            for (int64_t unit = 0; unit < width; ++unit) {
                bias[unit] = given_bias && unit < hidden ? given_bias[first + unit] : 0;
            }
        }
    }
};

}  // namespace onnxlite::detail
