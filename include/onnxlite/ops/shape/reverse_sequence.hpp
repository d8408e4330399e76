// ReverseSequence.
#pragma once

#include "onnxlite/ops/shared/strided_move.hpp"

namespace onnxlite::detail::builtin {

struct ReverseSequence {
    static constexpr Schema schema{
        .name = "ReverseSequence",
        .since = 10,
        .inputs = "input:T sequence_lens:int64",
        .outputs = "Y:T",
        .attributes = "batch_axis:int time_axis:int",
        .types = {types::tensors},
    };

    struct Params {
        CopyAxis batch;
        CopyAxis time;
        int64_t unit = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        const int64_t batch = context.attributes().integer("batch_axis", 1);
        const int64_t time = context.attributes().integer("time_axis", 0);
        if (!(batch == 0 && time == 1) && !(batch == 1 && time == 0)) {
            return context.invalid("batch_axis and time_axis are ", batch, " and ", time, "; expected 0 and 1");
        }
        context.output().set_shape(data.dims);
        return (data.rank() >= 2 && !differ(context.input(1).count(), data.dims[batch])) ||
               context.fail("sequence_lens of shape ", context.input(1).dims, " does not match ", data.dims);
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        const Shape strides = byte_strides(shape, bytes_per_element(context.input().type));
        const int64_t time = context.attributes().integer("time_axis", 0);
        params = {{shape[1 - time], strides[1 - time]}, {shape[time], strides[time]}, strides[1]};
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        const int64_t step = params.time.from;
        for (int64_t item = 0; item < params.batch.size; ++item) {
            const int64_t length = context.input<int64_t>(1)[item];
            if (length < 0 || length > params.time.size) {
                return context.fail("the sequence length ", length, " is out of range for ", params.time.size);
            }
            std::byte* to = context.output() + item * params.batch.from;
            const std::byte* from = context.input() + item * params.batch.from;
            for (int64_t time = 0; time < params.time.size; ++time) {
                copy_bytes(to + time * step, from + (time < length ? length - 1 - time : time) * step, params.unit);
            }
        }
        return true;
    }
};

}  // namespace onnxlite::detail::builtin
