// Formulas for the operators that graphs apply to their constants.
#pragma once

#include "onnxlite/backends/mcu/constants/reals.hpp"
#include "onnxlite/graph/formula.hpp"
#include "onnxlite/ops/loops/byte_coding.hpp"

namespace onnxlite::detail::mcu {

constexpr void put_byte(uint32_t* out, int index, int byte) {
    out[index / 4] |= (static_cast<uint32_t>(byte) & 255) << (index % 4 * 8);
}

/// Two lists of floats. One whose step is 0 is a single number.
struct CombineFormula {
    static constexpr std::string_view name = "combine";

    Arithmetic op = Arithmetic::Add;
    int32_t count = 0;
    int32_t a_step = 0;
    int32_t b_step = 0;

    constexpr void compute(const FormulaInput* inputs, uint32_t* out) const {
        inputs[0].copy_words(0, a_step, count, out);
        const uint32_t first = inputs[1].word(0);
        for (int i = 0; i < count; ++i) {
            out[i] = float_result(op, out[i], b_step == 0 ? first : inputs[1].word(i));
        }
    }
};

struct RootFormula {
    static constexpr std::string_view name = "root";

    int32_t count = 0;

    constexpr void compute(const FormulaInput* inputs, uint32_t* out) const {
        for (int i = 0; i < count; ++i) {
            out[i] = float_root(inputs[0].word(i));
        }
    }
};

/// QuantizeLinear to bytes, or DequantizeLinear of bytes or int32. The operands are those of the operators.
struct QuantizationFormula {
    static constexpr std::string_view name = "quantization";

    int32_t quantizes = 0;
    int32_t has_words = 0;
    int32_t flip = 0;  ///< As in ByteCoding.
    int32_t lines = 0;
    int32_t scales = 1;  ///< The lines take them in turn.
    int32_t inner = 1;   ///< The length of a line.

    constexpr void compute(const FormulaInput* inputs, uint32_t* out) const {
        for (int line = 0; line < lines; ++line) {
            const uint32_t scale = inputs[1].word(line % scales);
            const int64_t zero = integer(inputs[2], line % scales);
            for (int i = line * inner; i < (line + 1) * inner; ++i) {
                if (quantizes != 0) {
                    const uint32_t steps = float_result(Arithmetic::Divide, inputs[0].word(i), scale);
                    const ByteCoding coding{.zero = static_cast<int32_t>(zero)};
                    put_byte(out, i, (is_nan(steps) ? 0 : coding.code_of(std::bit_cast<float>(steps))) ^ flip);
                } else {
                    const auto steps = static_cast<double>(integer(inputs[0], i) - zero);
                    out[i] = float_result(Arithmetic::Multiply, float_bits(steps), scale);
                }
            }
        }
    }

    constexpr int64_t integer(const FormulaInput& input, int index) const {
        return has_words != 0 ? static_cast<int32_t>(input.word(index)) : input.byte(index) ^ flip;
    }
};

/// Transpose and Slice, of bytes or of words.
struct MoveFormula {
    static constexpr std::string_view name = "move";
    static constexpr int most_axes = 8;

    int32_t has_words = 0;
    int32_t first = 0;
    int32_t count = 0;
    int32_t rank = 0;
    int32_t sizes[most_axes] = {};
    int32_t strides[most_axes] = {};

    constexpr void compute(const FormulaInput* inputs, uint32_t* out) const {
        const int inner = sizes[rank - 1];
        for (int start = 0; start < count; start += inner) {
            int from = first;
            for (int axis = rank - 2, rest = start / inner; axis >= 0; rest /= sizes[axis--]) {
                from += rest % sizes[axis] * strides[axis];
            }
            if (has_words != 0) {
                inputs[0].copy_words(from, strides[rank - 1], inner, out + start);
            }
            for (int i = 0; has_words == 0 && i < inner; ++i) {
                put_byte(out, start + i, inputs[0].byte(from + i * strides[rank - 1]));
            }
        }
    }
};

/// Concat of words: each line of the result has a line of each operand.
struct JoinFormula {
    static constexpr std::string_view name = "join";

    int32_t lines = 0;
    int32_t lengths[Formula::most_operands] = {};

    constexpr void compute(const FormulaInput* inputs, uint32_t* out) const {
        for (int line = 0; line < lines; ++line) {
            for (size_t part = 0; part < Formula::most_operands; out += lengths[part++]) {
                inputs[part].copy_words(int64_t{line} * lengths[part], 1, lengths[part], out);
            }
        }
    }
};

}  // namespace onnxlite::detail::mcu
