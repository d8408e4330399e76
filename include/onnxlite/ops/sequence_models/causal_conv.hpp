// CausalConvWithState: a depthwise convolution over time that carries its last inputs from call to call.
#pragma once

#include <cmath>

#include "onnxlite/ops/shared/choice.hpp"

namespace onnxlite::detail::builtin {

struct CausalConvWithState {
    static constexpr Schema schema{
        .name = "CausalConvWithState",
        .since = 27,
        .inputs = "input:T weight:T bias:T? past_state:T?",
        .outputs = "output:T present_state:T?",
        .attributes = "activation:string dilation:int@29-",
        .types = {DataType::Float | DataType::Float16 | DataType::BFloat16},
        .unaligned = 0b110,
        .family = OpFamily::Layer,
    };

    using Kernels = TypeList<float>;

    enum class Activation : uint8_t { None, Silu, Swish };

    struct Params {
        Activation activation = Activation::None;
        int64_t dilation = 1;
    };

    static constexpr bool read(const NodeContext& context, Params& params) {
        params.dilation = context.attributes().integer("dilation", 1);
        if (params.dilation < 1 || params.dilation > max_elements) {
            return context.invalid("dilation cannot be ", params.dilation);
        }
        return read_choice(context, "activation", {"none", "silu", "swish"}, params.activation);
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        Params params;
        if (!read(context, params)) {
            return false;
        }
        const Dims& input = context.input(0).dims;
        const Dims& weight = context.input(1).dims;
        if (input.size() != 3 || weight.size() != 3 || differ(weight[0], input[1]) || differ(weight[1], 1) ||
            weight[2] == 0) {
            return context.fail("its input is ", input, " and its weight ", weight,
                                "; expected [batch, channels, length] and [channels, 1, taps]");
        }
        const Dims& bias = context.input(2).dims;
        if (context.has_input(2) && (bias.size() != 1 || differ(bias[0], input[1]))) {
            return context.fail("its bias is ", bias, " for ", input[1], " channels");
        }
        const Dims state{input[0], input[1], (weight[2] - 1) * params.dilation};
        if (weight[2].is_known() && !state[2].is_known()) {
            return context.invalid("dilation ", params.dilation, " is too large for ", weight[2], " taps");
        }
        const Dims& past = context.input(3).dims;
        if (context.has_input(3) &&
            (past.size() != 3 || differ(past[0], state[0]) || differ(past[1], state[1]) || differ(past[2], state[2]))) {
            return context.fail("its past_state is ", past, "; expected ", state);
        }
        context.output(0).set_shape(input);
        context.output(1).set_shape(state);
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        context.describe_work("causal", context.input().count() * context.input(1).dims[2]);
        return read(context, params);
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        const Shape& shape = context.input_layout().shape;
        const int64_t cost = shape[2] * context.input_layout(1).shape[2];
        context.workers().for_ranges(shape[0] * shape[1], cost, [&](int64_t begin, int64_t end, int) {
            for (int64_t line = begin; line < end; ++line) {
                run_line(params, context, line, line % shape[1]);
            }
        });
    }

private:
    static void run_line(const Params& params, const RunContext& context, int64_t line, int64_t channel) {
        const int64_t length = context.input_layout().shape[2];
        const int64_t tap_count = context.input_layout(1).shape[2];
        const int64_t history = (tap_count - 1) * params.dilation;
        const float* x = context.input<float>() + line * length;
        const auto* past = context.input<float>(3);
        const auto sample = [&](int64_t time) {
            return time >= 0 ? x[time] : past != nullptr ? past[(line + 1) * history + time] : 0.0F;
        };
        const Unaligned<float> taps = context.unaligned_input<float>(1) + channel * tap_count;
        const float bias = context.has_input(2) ? context.unaligned_input<float>(2)[channel] : 0;
        for (int64_t time = 0; time < length; ++time) {
            float sum = bias;
            for (int64_t tap = 0; tap < tap_count; ++tap) {
                sum += taps[tap] * sample(time - history + tap * params.dilation);
            }
            context.output<float>()[line * length + time] =
                params.activation == Activation::None ? sum : sum / (1 + std::exp(-sum));
        }
        for (int64_t i = 0; context.has_output(1) && i < history; ++i) {
            context.output<float>(1)[line * history + i] = sample(length - history + i);
        }
    }
};

}  // namespace onnxlite::detail::builtin
