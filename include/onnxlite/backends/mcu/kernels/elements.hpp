// Kernels without a window: arithmetic and functions of bytes, Softmax, conversions, and the change of layout.
#pragma once

#include <cmath>

#include "onnxlite/backends/mcu/kernels/operands.hpp"
#include "onnxlite/ops/loops/byte_coding.hpp"

namespace onnxlite::detail::mcu {

/// The second operand is repeated along the first.
struct Repetition {
    int count = 0;
    int period = 0;
    Coding a = {};
    Coding b = {};
    Coding to = {};

    ONNXLITE_ALWAYS_INLINE void for_each(const Operands<2>& operands, const auto& code_of) const {
        const Repetition own = *this;  // Stores of bytes might change the original, for all that the compiler knows.
        const auto* first = operands.input<uint8_t>(0);
        auto* y = static_cast<uint8_t*>(operands.y);
        for (const uint8_t* end = y + own.count; y != end;) {
            const auto* second = operands.input<uint8_t>(1);
            for (const uint8_t* last = second + own.period; second != last; ++second) {
                *y++ = own.to.byte_of(code_of(own.a.centred(*first++), own.b.centred(*second)));
            }
        }
    }
};

/// A sum or a difference, in fixed point.
struct ByteSum {
    Repetition operands;
    int32_t a_factor = 0;
    int32_t b_factor = 0;
    int shift = 1;
};

ONNXLITE_NOINLINE inline void compute(const ByteSum& given, const Operands<2>& operands) {
    const ByteSum sum = given;
    sum.operands.for_each(operands, [&](int a, int b) {
        return shift_rounding<int32_t>(a * sum.a_factor + b * sum.b_factor, sum.shift) + sum.operands.to.zero;
    });
}

struct ByteProduct {
    Repetition operands;
    Rescale rescale;
};

ONNXLITE_NOINLINE inline void compute(const ByteProduct& product, const Operands<2>& operands) {
    product.operands.for_each(operands, [&](int a, int b) { return product.rescale.unbounded(a * b); });
}

/// The second operand has the result for each byte.
struct LookUp {
    int count = 0;
};

ONNXLITE_NOINLINE inline void compute(const LookUp& look_up, const Operands<2>& operands) {
    const auto* x = operands.input<uint8_t>(0);
    const auto* table = operands.input<uint8_t>(1);
    auto* y = static_cast<uint8_t*>(operands.y);
    for (const uint8_t* end = x + look_up.count; x != end; ++x) {
        *y++ = table[*x];
    }
}

/// Along the last axis. An element lies some steps under the largest, and its exponential is the product of one
/// for each hexadecimal digit of that number.
struct ByteSoftmax {
    int rows = 0;
    int columns = 0;
    Coding from = {};
    Coding to = {};
    uint32_t steps_in_one = 0;  ///< Of the result, times 2^shift.
    int shift = 0;
    uint32_t of_low_digit[16] = {};  ///< Times 2^31.
    uint32_t of_high_digit[16] = {};

    /// Times 2^30.
    constexpr uint32_t exponential(int steps) const {
        return static_cast<uint32_t>(uint64_t{of_low_digit[steps & 15]} * of_high_digit[steps >> 4] >> 32);
    }
};

ONNXLITE_NOINLINE inline void compute(const ByteSoftmax& softmax, const Operands<1>& operands) {
    const auto* x = operands.input<uint8_t>(0);
    auto* y = static_cast<uint8_t*>(operands.y);
    for (int row = 0; row < softmax.rows; ++row, x += softmax.columns) {
        int largest = -128;
        for (int i = 0; i < softmax.columns; ++i) {
            largest = std::max(largest, softmax.from.signed_code(x[i]));
        }
        uint64_t sum = 0;
        for (int i = 0; i < softmax.columns; ++i) {
            sum += softmax.exponential(largest - softmax.from.signed_code(x[i]));
        }
        const uint64_t factor = (uint64_t{softmax.steps_in_one} << 32) / sum;
        for (int i = 0; i < softmax.columns; ++i) {
            const uint64_t share = softmax.exponential(largest - softmax.from.signed_code(x[i])) * factor;
            *y++ =
                softmax.to.byte_of(static_cast<int32_t>(shift_rounding(share, 32 + softmax.shift)) + softmax.to.zero);
        }
    }
}

/// Along the last axis.
struct FloatSoftmax {
    int rows = 0;
    int columns = 0;
};

ONNXLITE_NOINLINE inline void compute(const FloatSoftmax& softmax, const Operands<1>& operands) {
    const auto* x = operands.input<float>(0);
    auto* y = static_cast<float*>(operands.y);
    for (int row = 0; row < softmax.rows; ++row, x += softmax.columns, y += softmax.columns) {
        const float largest = *std::max_element(x, x + softmax.columns);
        float sum = 0;
        for (int i = 0; i < softmax.columns; ++i) {
            y[i] = std::exp(x[i] - largest);
            sum += y[i];
        }
        for (int i = 0; i < softmax.columns; ++i) {
            y[i] /= sum;
        }
    }
}

template <bool IsToBytes>
struct Conversion {
    int count = 0;
    ByteCoding coding;
};

template <bool IsToBytes>
ONNXLITE_NOINLINE void compute(const Conversion<IsToBytes>& conversion, const Operands<1>& operands) {
    const ByteCoding coding = conversion.coding;
    if constexpr (IsToBytes) {
        ByteLoops::quantize({}, operands.input<float>(0), static_cast<uint8_t*>(operands.y), conversion.count, coding);
    } else {
        ByteLoops::dequantize({}, operands.input<uint8_t>(0), static_cast<float*>(operands.y), conversion.count,
                              coding);
    }
}

/// Transposes a stack of matrices of bytes or of floats.
struct AxisSwap {
    int matrices = 0;
    int rows = 0;
    int columns = 0;
    int element_bytes = 0;
};

template <class T>
ONNXLITE_ALWAYS_INLINE void swap_axes(const AxisSwap swap, const T* x, T* y) {
    for (int matrix = 0; matrix < swap.matrices; ++matrix, x += swap.rows * swap.columns) {
        for (int column = 0; column < swap.columns; ++column) {
            for (int row = 0; row < swap.rows; ++row) {
                *y++ = x[row * swap.columns + column];
            }
        }
    }
}

ONNXLITE_NOINLINE inline void compute(const AxisSwap& swap, const Operands<1>& operands) {
    if (swap.element_bytes == 1) {
        swap_axes(swap, operands.input<uint8_t>(0), static_cast<uint8_t*>(operands.y));
    } else {
        swap_axes(swap, operands.input<float>(0), static_cast<float*>(operands.y));
    }
}

}  // namespace onnxlite::detail::mcu
