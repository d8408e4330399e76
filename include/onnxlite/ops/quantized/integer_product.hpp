// What the integer convolutions and matrix products share: their operands, and what becomes of their sums.
//
//     sum = bias + the sum of (x - x_zero) (w - w_zero)     the result, as int32, unless there is a scale
//     v = sum * scale + offset                              the result, as float, unless there is a y_zero
//     y = round(v) + y_zero, clamped to `low` and `high` of the spec
//
// Sums wrap round. w_zero, bias, scale and offset have one element, or one for each output channel.
#pragma once

#include "onnxlite/ops/quantized/companions.hpp"
#include "onnxlite/ops/quantized/granularity.hpp"

namespace onnxlite::detail {

struct IntegerProduct {
    // The positions of the inputs.
    static constexpr int X = 0;
    static constexpr int W = 1;
    static constexpr int XZero = 2;
    static constexpr int WZero = 3;
    static constexpr int Bias = 4;
    static constexpr int Scale = 5;
    static constexpr int Offset = 6;
    static constexpr int YZero = 7;
    static constexpr int InputCount = 8;

    static constexpr std::string_view inputs =
        "x:T w:U x_zero_point:T? w_zero_point:U? bias:int32? scale:float? offset:float? y_zero_point:V?";

    struct Spec {
        int32_t low = 0;  ///< As in ByteCoding.
        int32_t high = 255;
        bool is_transposed = false;  ///< Of a matrix product: W has a row for each output channel.
    };

    // Kernel tags, by the type of the result.
    struct ToSums {};
    struct ToFloats {};
    struct ToBytes {};

    using Kernels = TypeList<ToSums, ToFloats, ToBytes>;

    static constexpr void infer_type(InferContext& context) {
        context.output().type = context.has_input(YZero)   ? context.input(YZero).type
                                : context.has_input(Scale) ? DataType::Float
                                                           : DataType::Int32;
    }

    static constexpr bool check_count(const NodeContext& context, int index, Dim channels) {
        const Dim count = context.input(index).count();
        return !context.has_input(index) || !differ(count, 1) || !differ(count, channels) ||
               context.fail("its ", formal_name(inputs, index), " has ", count, " elements; expected 1 or ", channels);
    }

    ONNXLITE_COLD static constexpr bool check_finish(const NodeContext& context, Dim channels) {
        return check_count(context, Bias, channels) && check_count(context, Scale, channels) &&
               check_count(context, Offset, channels) && check_count(context, YZero, 1);
    }

    /// The coding of the result, but for its zero point.
    static constexpr ByteCoding plan_coding(const PlanContext& context, const Spec& spec) {
        return {1, 0, sign_flip(context.input(YZero).type), spec.low, spec.high};
    }

    template <class Op>
    static constexpr void pick_kernel(const PlanContext& context) {
        if (context.has_input(YZero)) {
            context.use_kernel<Op, ToBytes>();
        } else if (context.has_input(Scale)) {
            context.use_kernel<Op, ToFloats>();
        }
    }

    /// 0 for an operand that is left out.
    template <class T>
    static T at_channel(const RunContext& context, int index, int64_t channel) {
        return context.has_input(index)
                   ? context.unaligned_input<T>(index)[context.input_layout(index).count > 1 ? channel : 0]
                   : 0;
    }

    /// The zero point of X or W, with its top bit flipped if it is signed.
    static int32_t zero_of(const RunContext& context, int operand, int64_t index) {
        return at_channel<uint8_t>(context, operand + XZero, index) ^ sign_flip(context.input_layout(operand).type);
    }

    /// Writes one element of the output.
    template <class Kernel>
    static void finish(const RunContext& context, ByteCoding coding, uint32_t sum, int64_t channel, int64_t at) {
        sum += at_channel<uint32_t>(context, Bias, channel);
        if constexpr (std::is_same_v<Kernel, ToSums>) {
            context.output<uint32_t>()[at] = sum;
        } else {
            const float scaled = rounded_product(static_cast<float>(static_cast<int32_t>(sum)),
                                                 at_channel<float>(context, Scale, channel));
            const float value = scaled + at_channel<float>(context, Offset, channel);
            if constexpr (std::is_same_v<Kernel, ToFloats>) {
                context.output<float>()[at] = value;
            } else {
                coding.zero = *context.input<uint8_t>(YZero) ^ coding.flip;
                context.output<uint8_t>()[at] = static_cast<uint8_t>(coding.code_of(value) ^ coding.flip);
            }
        }
    }
};

/// The sums of a few neighbouring output channels, which share the work of finding each input.
class ChannelSums {
public:
    static constexpr int capacity = 16;

    /// `stride` lies between the weights of two channels, and `zero_index` is that of the first one's zero point.
    ChannelSums(const RunContext& context, int64_t count, int64_t stride, int64_t zero_index)
        : count_(static_cast<int>(std::min<int64_t>(count, capacity))),
          stride_(static_cast<size_t>(stride)),
          flip_(sign_flip(context.input_layout(IntegerProduct::W).type)) {
        for (int i = 0; i < count_; ++i) {
            zeros_[i] = static_cast<uint32_t>(IntegerProduct::zero_of(context, IntegerProduct::W, zero_index + i));
        }
    }

    int count() const { return count_; }

    void add(int32_t centred_input, const uint8_t* weights) {
        const auto x = static_cast<uint32_t>(centred_input);
        input_sum_ += x;
        for (int i = 0; x != 0 && i < count_; ++i) {
            sums_[i] += x * (weights[static_cast<size_t>(i) * stride_] ^ flip_);
        }
    }

    uint32_t operator[](int index) const { return sums_[index] - zeros_[index] * input_sum_; }

    void clear() {
        std::fill_n(sums_, capacity, 0);
        input_sum_ = 0;
    }

private:
    int count_;
    size_t stride_;
    uint32_t flip_;
    uint32_t input_sum_ = 0;
    uint32_t zeros_[capacity] = {};
    uint32_t sums_[capacity] = {};
};

}  // namespace onnxlite::detail
