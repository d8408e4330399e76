// Spreads codes of `bits` bits, packed along the last axis, over a byte each. A row gives `count` codes, or all
// that it has, and then `padding` zeros. With `centred`, half their range is taken off the codes, which makes them
// signed.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

struct UnpackBits {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "UnpackBits",
        .inputs = "packed:uint8",
        .outputs = "codes:T",
        .attributes = "bits:int centred:int count:int high_first:int padding:int",
        .types = {types::bytes},
        .unaligned = 0b1,
    };

    struct Params {
        int64_t count = 0;
        int bits = 8;
        int centre = 0;
        bool is_high_first = false;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& packed = context.input();
        const Attributes& attributes = context.attributes();
        const int64_t bits = attributes.integer("bits");
        context.output().type = attributes.flag("centred") ? DataType::Int8 : DataType::UInt8;
        if (bits < 2 || (bits > 4 && bits != 8)) {
            return context.invalid("bits is ", bits, "; expected 2, 3, 4 or 8");
        }
        if (!packed.ranked) {
            return true;
        }
        const Dim room = packed.rank() > 0 ? packed.dims.back() * 8 / bits : Dim(-1);
        const Dim count = attributes.has("count") ? Dim(attributes.integer("count")) : room;
        if (packed.rank() == 0 || (room.is_known() && room.value() < count.value())) {
            return context.fail("the packed tensor ", packed.dims, " is too small for rows of ", count, " codes");
        }
        context.output().set_shape(packed.dims);
        context.output().dims.back() = count + attributes.integer("padding");
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        const Attributes& attributes = context.attributes();
        const auto bits = static_cast<int>(attributes.integer("bits"));
        params = {context.output_shape().back() - attributes.integer("padding"), bits,
                  attributes.flag("centred") ? 1 << (bits - 1) : 0, attributes.flag("high_first")};
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const int64_t length = context.output_layout().shape.back();
        const int mask = (1 << params.bits) - 1;
        const int reversal = params.is_high_first ? 8 - params.bits : 0;
        for (int64_t row = 0; row < context.output_layout().count / length; ++row) {
            const uint8_t* packed = context.input<uint8_t>() + row * context.input_layout().shape.back();
            uint8_t* codes = context.output<uint8_t>() + row * length;
            for (int64_t i = 0; i < length; ++i) {
                const int64_t bit = i * params.bits;
                int code = 0;
                if (i < params.count) {
                    // A code of 3 bits may end in the next byte.
                    const int window = packed[bit >> 3] | (packed[(bit + params.bits - 1) >> 3] << 8);
                    code = (window >> ((bit & 7) ^ reversal)) & mask;
                }
                codes[i] = static_cast<uint8_t>(code - params.centre);
            }
        }
    }
};

}  // namespace onnxlite::detail
