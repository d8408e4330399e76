// Binary operators on the elements that inference carries: numbers, symbols, or unknown.
#pragma once

#include "onnxlite/graph/tensor_info.hpp"
#include "onnxlite/ops/binary/elements.hpp"
#include "onnxlite/ops/unary/carried.hpp"

namespace onnxlite::detail {

/// Arithmetic on such numbers neither overflows, which constant evaluation refuses, nor underflows.
constexpr bool is_moderate(double number) {
    const double size = number < 0 ? -number : number;
    return size == 0 || (size > 1e-100 && size < 1e100);
}

ONNXLITE_COLD constexpr Dim combine_carried_reals(BinaryOp op, double a, double b) {
    if (!is_moderate(a) || !is_moderate(b)) {
        return Dim::unknown();
    }
    switch (op) {
        case BinaryOp::Add:
            return Dim::from_real(a + b);
        case BinaryOp::Sub:
            return Dim::from_real(a - b);
        case BinaryOp::Mul:
            return Dim::from_real(a * b);
        case BinaryOp::Div:
            return b != 0 ? Dim::from_real(a / b) : Dim::unknown();
        case BinaryOp::Min:
            return Dim::from_real(a < b ? a : b);
        case BinaryOp::Max:
            return Dim::from_real(a > b ? a : b);
        case BinaryOp::Pow:
            return b == 1 || b == 2 ? Dim::from_real(b == 1 ? a : a * a) : Dim::unknown();
        case BinaryOp::Equal:
            return a == b;
        case BinaryOp::Less:
            return a < b;
        case BinaryOp::LessOrEqual:
            return a <= b;
        default:
            return Dim::unknown();
    }
}

/// A symbol is a size, so it lies between 0 and `max_elements`.
constexpr bool is_surely_less(Dim a, Dim b, bool or_equal) {
    if (a == b || a.is_unknown() || b.is_unknown()) {
        return a == b && or_equal;
    }
    const int64_t highest_a = a.is_known() ? a.value() : max_elements;
    const int64_t lowest_b = b.is_known() ? b.value() : 0;
    return or_equal ? highest_a <= lowest_b : highest_a < lowest_b;
}

constexpr Dim carried_truth(bool is_surely_true, bool is_surely_false) {
    return is_surely_true || is_surely_false ? Dim(is_surely_true) : Dim::unknown();
}

constexpr Dim combine_known_integers(BinaryOp op, int64_t a, int64_t b) {
    switch (op) {
        case BinaryOp::Mod:
            return b != 0 ? Dim(divide_elements<BinaryOp::Mod>(a, b)) : Dim::unknown();
        case BinaryOp::Pow:
            return whole_power(a, b);
        case BinaryOp::And:
            return a & b;
        case BinaryOp::Or:
            return a | b;
        case BinaryOp::Xor:
            return a ^ b;
        default:
            return Dim::unknown();
    }
}

ONNXLITE_COLD constexpr Dim combine_carried_integers(BinaryOp op, Dim a, Dim b) {
    switch (op) {
        case BinaryOp::Add:
            return a + b;
        case BinaryOp::Sub:
            return a - b;
        case BinaryOp::Mul:
            return a * b;
        case BinaryOp::Div:
            return a / b;
        case BinaryOp::Fmod:
            return a % b;
        case BinaryOp::Min:
        case BinaryOp::Max:
            if (is_surely_less(a, b, true)) {
                return op == BinaryOp::Min ? a : b;
            }
            return is_surely_less(b, a, true) ? (op == BinaryOp::Min ? b : a) : Dim::unknown();
        case BinaryOp::Equal:
            return carried_truth(a == b, is_surely_less(a, b, false) || is_surely_less(b, a, false));
        case BinaryOp::Less:
            return carried_truth(is_surely_less(a, b, false), is_surely_less(b, a, true));
        case BinaryOp::LessOrEqual:
            return carried_truth(is_surely_less(a, b, true), is_surely_less(b, a, false));
        default:
            return a.is_known() && b.is_known() ? combine_known_integers(op, a.value(), b.value()) : Dim::unknown();
    }
}

/// `type` is that of the operands.
ONNXLITE_NOINLINE constexpr Dim combine_carried(BinaryOp op, DataType type, Dim a, Dim b) {
    if (!is_real(type)) {
        return combine_carried_integers(op, a, b);
    }
    // Exporters scale an attention by `depth ** 0.5`.
    if (op == BinaryOp::Pow && b == Dim::from_real(0.5) && a.is_known() && a.real() > 0) {
        return carried_sqrt(type, a);
    }
    return a.is_known() && b.is_known() ? combine_carried_reals(op, a.real(), b.real()) : Dim::unknown();
}

/// The element of `input` that broadcasting brings to element `index` of `result`.
ONNXLITE_COLD constexpr Dim carried_at(const TensorInfo& input, const TensorInfo& result, size_t index) {
    if (!input.has_values) {
        return Dim::unknown();
    }
    if (input.values.size() == 1 || input.values.size() == result.values.size()) {
        return input.values[input.values.size() == 1 ? 0 : index];
    }
    auto rest = static_cast<int64_t>(index);
    int64_t offset = 0;
    int64_t stride = 1;
    for (int back = 1; back <= input.rank(); ++back) {
        const int64_t size = result.dims[result.rank() - back].value();
        const int64_t own_size = input.dims[input.rank() - back].value();
        offset += own_size == 1 ? 0 : rest % size * stride;
        stride *= own_size;
        rest /= size;
    }
    return input.values[offset];
}

}  // namespace onnxlite::detail
