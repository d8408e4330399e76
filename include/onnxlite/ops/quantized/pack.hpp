// Pack and Unpack: between codes of a byte each, and streams of bits along one axis.
#pragma once

#include <algorithm>

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// `group` codes are the digits of one number in base `radix`, which takes `width` bits. Digits, bits and the bytes of
/// a word all start with the lowest.
struct CodePacking {
    uint64_t radix = 2;
    int64_t group = 1;
    int width = 1;
    int axis = 0;

    ONNXLITE_COLD constexpr bool read(const NodeContext& context) {
        const Attributes& given = context.attributes();
        const bool has_bits = given.has("bits");
        if (given.has("radix") == has_bits || given.has("group_size") == has_bits) {
            return context.invalid("it needs either bits, or both radix and group_size");
        }
        const int64_t bits = given.integer("bits", 1);
        if (bits < 1 || bits > 8) {
            return context.invalid("bits is ", bits, "; expected 1 to 8");
        }
        const int64_t base = given.integer("radix", int64_t{1} << bits);
        group = given.integer("group_size", 1);
        int64_t numbers = 1;
        bool fits = base >= 2 && base <= 256 && group >= 1;
        for (int64_t digit = 0; fits && digit < group; ++digit) {
            fits = numbers <= std::numeric_limits<int64_t>::max() / base;
            numbers *= fits ? base : 1;
        }
        if (!fits) {
            return context.invalid("radix is ", base, " and group_size ", group,
                                   "; expected 2 to 256, to a positive power that fits an int64");
        }
        radix = static_cast<uint64_t>(base);
        width = static_cast<int>(std::bit_width(static_cast<uint64_t>(numbers - 1)));
        return !context.input().ranked || context.resolve_axis(given.integer("axis", -1), context.input().rank(), axis);
    }

    ONNXLITE_COLD constexpr Dim words_for(Dim codes, DataType storage) const {
        const int word_bits = facts_of(storage).stored_bits;
        return ((codes + (group - 1)) / group * width + (word_bits - 1)) / word_bits;
    }
};

/// Where the elements of one line along the axis lie in a tensor.
struct LineOfBytes {
    int64_t start = 0;  ///< In bytes, as are the next two.
    int64_t stride = 0;
    int64_t size = 0;  ///< Of an element.

    LineOfBytes(const Layout& layout, int axis, int64_t line) : size(static_cast<int64_t>(element_size(layout.type))) {
        const int64_t inner = layout.shape.count(axis + 1);
        start = (line / inner * layout.shape[axis] * inner + line % inner) * size;
        stride = inner * size;
    }

    /// The offset of the line's `index`th byte.
    int64_t operator[](int64_t index) const { return start + index / size * stride + index % size; }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct Pack {
    static constexpr Schema schema{
        .name = "Pack",
        .since = 29,
        .inputs = "X:uint8",
        .outputs = "Y:U",
        .attributes = "axis:int bits:int group_size:int output_type:int radix:int",
        .types = {{}, DataType::UInt8 | DataType::UInt32},
        .family = OpFamily::Conversion,
    };

    using Params = CodePacking;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const int64_t type = context.attributes().integer("output_type", static_cast<int>(DataType::UInt8));
        if (!schema.types[1].contains(type_from_number(type))) {
            return context.invalid("output_type is ", type, "; expected 2 for uint8 or 12 for uint32");
        }
        Params params;
        if (!params.read(context)) {
            return false;
        }
        TensorInfo& output = context.output();
        output.type = type_from_number(type);
        output.set_shape_like(context.input());
        if (output.ranked) {
            output.dims[params.axis] = params.words_for(output.dims[params.axis], output.type);
        }
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) { return params.read(context); }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        auto* packed = context.output<uint8_t>();
        std::memset(packed, 0, context.output_view().size_bytes());
        const int64_t length = context.input_layout().shape[params.axis];
        for (int64_t line = 0; line < context.input_layout().count / length; ++line) {
            const LineOfBytes from(context.input_layout(), params.axis, line);
            const LineOfBytes to(context.output_layout(), params.axis, line);
            for (int64_t first = 0, bit = 0; first < length; first += params.group, bit += params.width) {
                uint64_t number = 0;
                for (int64_t at = std::min(first + params.group, length) - 1; at >= first; --at) {
                    const uint64_t code = context.input<uint8_t>()[from[at]];
                    if (code >= params.radix) {
                        return context.fail("the code ", code, " is not below ", params.radix);
                    }
                    number = number * params.radix + code;
                }
                for (int64_t at = bit; number != 0; at += 8 - at % 8) {
                    packed[to[at / 8]] |= static_cast<uint8_t>(number << (at % 8));
                    number >>= 8 - at % 8;
                }
            }
        }
        return true;
    }
};

struct Unpack {
    static constexpr Schema schema{
        .name = "Unpack",
        .since = 29,
        .inputs = "X:U count:int64",
        .outputs = "Y:uint8",
        .attributes = "axis:int bits:int group_size:int radix:int",
        .types = {{}, DataType::UInt8 | DataType::UInt32},
        .unaligned = 1,
        .family = OpFamily::Conversion,
    };

    using Params = CodePacking;

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& packed = context.input();
        const TensorInfo& given = context.input(1);
        Params params;
        if (!params.read(context)) {
            return false;
        }
        if (differ(given.count(), 1)) {
            return context.fail("its count has the shape ", given.dims, ", and must be a scalar");
        }
        const Dim count = given.has_values ? given.values[0] : Dim::unknown();
        if ((count.is_known() && count.value() < 0) ||
            differ(params.words_for(count, packed.type), packed.dims[params.axis])) {
            return context.fail("its count is ", count, ", which does not fit ", packed.dims[params.axis], " words");
        }
        context.output().set_shape(packed.dims);
        context.output().dims[params.axis] = count;
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) { return params.read(context); }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        const int64_t length = context.output_layout().shape[params.axis];
        for (int64_t line = 0; line < context.output_layout().count / length; ++line) {
            const LineOfBytes from(context.input_layout(), params.axis, line);
            const LineOfBytes to(context.output_layout(), params.axis, line);
            for (int64_t first = 0, bit = 0; first < length; first += params.group, bit += params.width) {
                uint64_t number = 0;
                for (int64_t at = bit; at < bit + params.width; at += 8 - at % 8) {
                    number |= uint64_t{context.input<uint8_t>()[from[at / 8]]} >> (at % 8) << (at - bit);
                }
                number &= (uint64_t{1} << params.width) - 1;
                for (int64_t at = first; at < first + params.group; ++at, number /= params.radix) {
                    if (at < length) {
                        context.output<uint8_t>()[to[at]] = static_cast<uint8_t>(number % params.radix);
                    }
                }
                if (number != 0) {
                    return context.fail("a packed group has more than ", params.group, " digits in base ",
                                        params.radix);
                }
            }
        }
        return true;
    }
};

}  // namespace onnxlite::detail::builtin
