// QuantizeLinear. NaN becomes the lowest code of an integer type.
#pragma once

#include "onnxlite/ops/quantized/companions.hpp"
#include "onnxlite/ops/quantized/granularity.hpp"

namespace onnxlite::detail {

template <class Loop>
void quantize_whole_tensor(const RunContext& context, const ByteCoding& coding) {
    const float* x = context.input<float>();
    auto* y = context.output<uint8_t>();
    context.workers().for_ranges(context.input_layout().count, byte_conversion_cost, [&](int64_t at, int64_t end, int) {
        Loop::quantize(context.isa(), x + at, y + at, end - at, coding);
    });
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct QuantizeLinear {
    static constexpr Schema schema{
        .name = "QuantizeLinear",
        .since = 10,
        .inputs = "x:T y_scale:U y_zero_point:V?",
        .outputs = "y:V",
        .attributes = "axis:int@13- block_size:int@21- output_dtype:int@21- precision:int@23- saturate:int@19-",
        .types = {types::floats | DataType::Int32, types::floats | DataType::Int32 | DataType::Float8E8M0,
                  quantized_types},
        .any_rank = true,
        .family = OpFamily::Conversion,
    };

    using Loops = ByteLoops;
    using Kernels = TypeList<WholeByteTensor, AnyQuantization>;
    using Companions = OpSet<Cast, QuantizedCompanions>;

    struct Params {
        Granularity granularity;
        DataType precision = DataType::Float;
        bool saturate = true;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        DataType& type = context.output().type;
        const int64_t wanted = context.attributes().integer("output_dtype");
        if (!context.has_input(2)) {
            type = wanted == 0 ? DataType::UInt8 : type_from_number(wanted);
        }
        if (!quantized_types.contains(type) || (wanted != 0 && wanted != static_cast<int>(type))) {
            return context.invalid("output_dtype ", wanted, " is no quantised type, or not that of the zero point");
        }
        return Granularity::infer(context);
    }

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        if (rewriter.input(0).type == DataType::Float && rewriter.input(1).type == DataType::Float) {
            return false;
        }
        Attributes attributes = rewriter.attributes();
        attributes.set({"precision", precision_of(rewriter)});
        const auto x = rewriter.cast(rewriter.in(0), DataType::Float);
        const auto scale = rewriter.cast(rewriter.in(1), DataType::Float);
        return rewriter.replace(rewriter.out(), rewriter.add("QuantizeLinear", {x, scale, rewriter.in(2)}, attributes));
    }

    /// The type in which the division rounds.
    static constexpr DataType precision_of(const NodeContext& context) {
        const int64_t given = context.attributes().integer("precision");
        const DataType type = given != 0 ? type_from_number(given) : context.input(1).type;
        return types::floats.contains(type) ? type : DataType::Float;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.precision = precision_of(context);
        params.saturate = context.attributes().flag("saturate", true);
        if (context.input(1).count() != 1 || !takes_byte_kernel(params, context.output().type)) {
            context.use_kernel<QuantizeLinear, AnyQuantization>();
        }
        return params.granularity.plan(context);
    }

    template <class Kernel, class Loop>
    static void run(const Params& params, const RunContext& context) {
        if constexpr (std::is_same_v<Kernel, WholeByteTensor>) {
            quantize_whole_tensor<Loop>(context, coding_at(context, 0));
        } else {
            params.granularity.for_each_run([&](const QuantizedRun& part) { convert<Loop>(params, context, part); });
        }
    }

private:
    static constexpr bool takes_byte_kernel(const Params& params, DataType type) {
        return params.precision == DataType::Float && is_byte_integer(type);
    }

    static ByteCoding coding_at(const RunContext& context, int64_t index) {
        return byte_coding(context.output_layout().type, context.input<float>(1)[index], context.input<uint8_t>(2),
                           index);
    }

    template <class Loop>
    static void convert(const Params& params, const RunContext& context, const QuantizedRun& part) {
        const DataType type = context.output_layout().type;
        const size_t size = element_size(type);
        const float* x = context.input<float>() + part.offset;
        uint8_t* y = context.output<uint8_t>() + static_cast<size_t>(part.offset) * size;
        if (part.step == 0 && takes_byte_kernel(params, type)) {
            return Loop::quantize(context.isa(), x, y, part.count, coding_at(context, part.first));
        }
        for (int64_t i = 0; i < part.count; ++i, y += size) {
            const int64_t at = part.first + i * part.step;
            const double steps = divide(params.precision, x[i], context.input<float>(1)[at]);
            const double zero = context.has_input(2) ? load_any_number(type, context.input(2), at) : 0;
            store_little_endian(y, encode(type, steps, zero, params.saturate), size);
        }
    }

    static double divide(DataType precision, float x, float scale) {
        if (const FloatFormat* format = small_float_format(precision)) {
            const auto round = [&](double v) { return decode_float(encode_float(v, *format), *format); };
            return round(round(x) / round(scale));
        }
        return precision == DataType::Double ? double{x} / double{scale} : double{x / scale};
    }

    static uint64_t encode(DataType type, double steps, double zero, bool saturate) {
        if (const FloatFormat* format = small_float_format(type)) {
            return encode_float(steps + zero, *format, saturate);
        }
        const double codes = power_of_two(facts_of(type).stored_bits);
        const double low = is_signed_integer(type) ? -codes / 2 : 0;
        const double code = std::nearbyint(steps) + zero;
        return static_cast<uint64_t>(static_cast<int64_t>(code > low ? std::min(code, low + codes - 1) : low));
    }
};

}  // namespace onnxlite::detail::builtin
