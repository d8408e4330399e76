// Hands the operands of an integer product to the packed kernels.
#pragma once

#include "onnxlite/backends/cpu/integer/integer_conv.hpp"
#include "onnxlite/backends/cpu/integer/integer_pack.hpp"
#include "onnxlite/ops/quantized/integer_product.hpp"

namespace onnxlite::detail {

struct IntegerConvScratch {
    int64_t staged = 0;
    int64_t offsets = 0;
    int64_t blocks = 0;
    int64_t buffers = 0;

    ONNXLITE_COLD static constexpr IntegerConvScratch plan(const PlanContext& context,
                                                           const IntegerConvLayout& layout) {
        const Dim image_bytes = Dim(layout.slide.batch) * layout.planes * layout.height * layout.width * layout.pitch;
        return {context.add_scratch(layout.is_staged ? image_bytes + IntegerConvLayout::slack : 0),
                context.add_scratch<int64_t>(layout.weights.quads()),
                context.add_scratch<IntegerBlockScratch>(context.threads()),
                context.add_scratch(layout.buffer_bytes * context.threads())};
    }

    /// With this memory, and the method for the instruction set.
    IntegerConvArgs args(const RunContext& context) const {
        IntegerConvArgs started;
        started.method = integer_method(context.isa());
        started.staged = context.scratch<uint8_t>(staged);
        started.offsets = context.scratch<int64_t>(offsets);
        started.blocks = context.scratch<IntegerBlockScratch>(blocks);
        started.buffers = context.scratch(buffers);
        return started;
    }
};

inline IntegerWeightSource integer_weight_source(const RunContext& context, int weights, int zeros,
                                                 int64_t column_stride, int64_t channel_stride) {
    return {
        .bytes = context.input<uint8_t>(weights),
        .column_stride = column_stride,
        .channel_stride = channel_stride,
        .zeros = context.input<uint8_t>(zeros),
        .zero_stride = context.input_layout(zeros).count > 1 ? 1 : 0,
        .flip = static_cast<uint8_t>(sign_flip(context.input_layout(weights).type) ^ 128),
    };
}

template <class T>
PerChannel<T> per_channel_input(const RunContext& context, int index) {
    return {context.input<T>(index), context.input_layout(index).count == 1};
}

inline IntegerConvArgs integer_conv_args(const RunContext& context, const IntegerConvScratch& scratch,
                                         const ByteCoding& y_coding) {
    using In = IntegerProduct;
    IntegerConvArgs args = scratch.args(context);
    args.x = context.input<uint8_t>(In::X);
    args.x_coding = byte_coding(context.input_layout(In::X).type, 1, context.input<uint8_t>(In::XZero));
    args.packed = context.input(In::W);
    args.bias = per_channel_input<uint32_t>(context, In::Bias);
    args.scale = per_channel_input<float>(context, In::Scale);
    args.offset = per_channel_input<float>(context, In::Offset);
    if (context.has_input(In::Scale)) {
        args.result = context.has_input(In::YZero) ? IntegerResult::Bytes : IntegerResult::Floats;
    }
    args.y = context.output();
    args.y_coding = y_coding;
    args.y_coding.zero = In::at_channel<uint8_t>(context, In::YZero, 0) ^ y_coding.flip;
    return args;
}

}  // namespace onnxlite::detail
