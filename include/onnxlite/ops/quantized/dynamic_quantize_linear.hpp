// DynamicQuantizeLinear. A tensor of zeros, for which the definition divides by zero, gets the scale 1 as in
// ONNX Runtime.
#pragma once

#include "onnxlite/ops/quantized/quantize_linear.hpp"

namespace onnxlite::detail {

inline ByteCoding coding_for_range(const FloatRange& range) {
    const float scale = range.high == range.low ? 1.0F : (range.high - range.low) / 255;
    return {scale, ByteCoding{}.code_of(-range.low / scale)};
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct DynamicQuantizeLinear {
    static constexpr Schema schema{
        .name = "DynamicQuantizeLinear",
        .since = 11,
        .inputs = "x:float",
        .outputs = "y:uint8 y_scale:float y_zero_point:uint8",
        .any_rank = true,
        .family = OpFamily::Conversion,
    };

    using Loops = ByteLoops;

    struct Params {
        int64_t ranges = 0;  ///< Scratch: one for each worker.
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output(0).set_shape_like(context.input());
        context.output(1).set_rank(0);
        context.output(2).set_rank(0);
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.ranges = context.add_scratch<FloatRange>(context.threads());
        return true;
    }

    template <class, class Loop>
    static void run(const Params& params, const RunContext& context) {
        const ByteCoding coding = coding_for_range(measure<Loop>(params, context));
        if (context.has_output(0)) {
            quantize_whole_tensor<Loop>(context, coding);
        }
        if (context.has_output(1)) {
            *context.output<float>(1) = coding.scale;
        }
        if (context.has_output(2)) {
            *context.output<uint8_t>(2) = static_cast<uint8_t>(coding.zero);
        }
    }

private:
    static void include(FloatRange& range, const FloatRange& other) {
        range = {std::min(range.low, other.low), std::max(range.high, other.high)};
    }

    template <class Loop>
    static FloatRange measure(const Params& params, const RunContext& context) {
        const Workers& workers = context.workers();
        auto* ranges = context.scratch<FloatRange>(params.ranges);
        const float* x = context.input<float>();
        std::fill_n(ranges, workers.count, FloatRange{});
        workers.for_ranges(context.input_layout().count, byte_conversion_cost,
                           [&](int64_t at, int64_t end, int worker) {
                               include(ranges[worker], Loop::range_of(context.isa(), x + at, end - at));
                           });
        for (int worker = 1; worker < workers.count; ++worker) {
            include(ranges[0], ranges[worker]);
        }
        return ranges[0];
    }
};

}  // namespace onnxlite::detail::builtin
