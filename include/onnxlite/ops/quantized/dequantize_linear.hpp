// DequantizeLinear.
#pragma once

#include "onnxlite/ops/quantized/companions.hpp"
#include "onnxlite/ops/quantized/granularity.hpp"

namespace onnxlite::detail {

/// The kernel tag for biases.
struct Int32Tensor {};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct DequantizeLinear {
    static constexpr Schema schema{
        .name = "DequantizeLinear",
        .since = 10,
        .inputs = "x:T x_scale:U x_zero_point:T?",
        .outputs = "y:V",
        .attributes = "axis:int@13- block_size:int@21- output_dtype:int@23-",
        .types = {quantized_types, types::floats | DataType::Float8E8M0, types::floats},
        .any_rank = true,
        .unaligned = 0b111,
        .family = OpFamily::Conversion,
    };

    using Loops = ByteLoops;
    using Kernels = TypeList<WholeByteTensor, Int32Tensor, AnyQuantization>;
    using Companions = OpSet<Cast, QuantizedCompanions>;
    using Params = Granularity;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const int64_t wanted = context.attributes().integer("output_dtype");
        context.output().type = wanted != 0 ? type_from_number(wanted) : context.input(1).type;
        if (!types::floats.contains(context.output().type)) {
            return context.invalid("its output cannot be of type ", context.output().type);
        }
        return Granularity::infer(context);
    }

    static constexpr bool expand(Rewriter& rewriter) {
        const DataType type = rewriter.info(rewriter.out()).type;
        if (type == DataType::Float && rewriter.input(1).type == DataType::Float) {
            return false;
        }
        Attributes attributes = rewriter.attributes();
        attributes.set({"output_dtype", DataType::Float});
        const auto scale = rewriter.cast(rewriter.in(1), DataType::Float);
        const auto y = rewriter.add("DequantizeLinear", {rewriter.in(0), scale, rewriter.in(2)}, attributes);
        return rewriter.replace(rewriter.out(), rewriter.narrow(y, type));
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        if (context.input().type == DataType::Int32) {
            context.use_kernel<DequantizeLinear, Int32Tensor>();
        } else if (context.input(1).count() != 1 || !is_byte_integer(context.input().type)) {
            context.use_kernel<DequantizeLinear, AnyQuantization>();
        }
        return params.plan(context);
    }

    template <class Kernel, class Loop>
    static void run(const Params& params, const RunContext& context) {
        if constexpr (std::is_same_v<Kernel, WholeByteTensor>) {
            context.workers().for_ranges(params.inner, byte_conversion_cost, [&](int64_t at, int64_t end, int) {
                convert_bytes<Loop>(context, {at, end - at, 0, 0});
            });
        } else {
            params.for_each_run([&](const QuantizedRun& part) { convert<Kernel, Loop>(context, part); });
        }
    }

private:
    template <class Loop>
    static void convert_bytes(const RunContext& context, const QuantizedRun& part) {
        const float scale = context.unaligned_input<float>(1)[part.first];
        const auto coding = byte_coding(context.input_layout().type, scale, context.input<uint8_t>(2), part.first);
        const uint8_t* x = context.input<uint8_t>() + part.offset;
        float* y = context.output<float>() + part.offset;
        Loop::dequantize(context.isa(), x, y, part.count, coding);
    }

    template <class Kernel, class Loop>
    static void convert(const RunContext& context, const QuantizedRun& part) {
        const DataType type = context.input_layout().type;
        if constexpr (std::is_same_v<Kernel, Int32Tensor>) {
            convert_each(context, part,
                         [](const std::byte* from, int64_t i) { return int64_t{Unaligned<int32_t>{from}[i]}; });
        } else if (!is_byte_integer(type)) {
            convert_each(context, part,
                         [&](const std::byte* from, int64_t i) { return load_any_number(type, from, i); });
        } else if (part.step != 0) {
            const int flip = sign_flip(type);
            convert_each(context, part,
                         [&](const std::byte* from, int64_t i) { return (static_cast<int>(from[i]) ^ flip) - flip; });
        } else {
            convert_bytes<Loop>(context, part);
        }
    }

    template <class Read>
    static void convert_each(const RunContext& context, const QuantizedRun& part, const Read& read) {
        const std::byte* x = context.input();
        const Unaligned<float> scales = context.unaligned_input<float>(1);
        const std::byte* zeros = context.input(2);
        float* y = context.output<float>();
        for (int64_t i = part.offset, at = part.first; i < part.offset + part.count; ++i, at += part.step) {
            y[i] = static_cast<float>(read(x, i) - (zeros != nullptr ? read(zeros, at) : 0)) * scales[at];
        }
    }
};

}  // namespace onnxlite::detail::builtin
