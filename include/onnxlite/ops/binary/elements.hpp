// What each binary operator does to a pair of elements, and the loops around that.
#pragma once

#include <cmath>

#include "onnxlite/ops/loops/combine_block.hpp"
#include "onnxlite/ops/loops/wrapping.hpp"
#include "onnxlite/platform/isa.hpp"

namespace onnxlite::detail {

/// A negative exponent gives the real result, rounded towards zero.
template <std::integral T>
constexpr T whole_power(T base, T exponent) {
    if constexpr (std::is_signed_v<T>) {
        if (exponent < 0 && base != 1 && base != -1) {
            return 0;
        }
    }
    auto result = wrapping(T{1});
    auto factor = wrapping(base);
    for (auto bits = wrapping(exponent); bits != 0; bits >>= 1) {
        result *= (bits & 1) != 0 ? factor : 1;
        factor *= factor;
    }
    return static_cast<T>(result);
}

/// Div, Mod or Fmod. An integer `b` is not zero.
template <BinaryOp Op, class T>
constexpr T divide_elements(T a, T b) {
    if constexpr (std::signed_integral<T>) {
        // The lowest integer has no opposite, and processors trap on it.
        if (b == -1) {
            return Op == BinaryOp::Div ? static_cast<T>(0 - wrapping(a)) : 0;
        }
    }
    if constexpr (Op == BinaryOp::Div) {
        return a / b;
    } else {
        T rest = 0;
        if constexpr (std::integral<T>) {
            rest = a % b;
        } else {
            rest = std::fmod(a, b);
            rest = Op == BinaryOp::Mod && rest == 0 ? std::copysign(rest, b) : rest;
        }
        return Op == BinaryOp::Mod && rest != 0 && (rest > 0) != (b > 0) ? rest + b : rest;
    }
}

template <BinaryOp Op, class T>
constexpr T combine_bits(T a, T b) {
    if constexpr (Op == BinaryOp::And) {
        return a & b;
    } else if constexpr (Op == BinaryOp::Or) {
        return a | b;
    } else if constexpr (Op == BinaryOp::Xor) {
        return a ^ b;
    } else if (wrapping(b) >= 8 * sizeof(T)) {
        // Also for a negative `b`. Only copies of the sign are left.
        return Op == BinaryOp::ShiftRight && std::is_signed_v<T> ? a >> (8 * sizeof(T) - 1) : 0;
    } else {
        return Op == BinaryOp::ShiftLeft ? static_cast<T>(wrapping(a) << b) : a >> b;
    }
}

template <BinaryOp Op, class T>
ONNXLITE_ALWAYS_INLINE constexpr auto combine_elements(T a, T b) {
    if constexpr (Op == BinaryOp::Add) {
        return static_cast<T>(wrapping(a) + wrapping(b));
    } else if constexpr (Op == BinaryOp::Sub) {
        return static_cast<T>(wrapping(a) - wrapping(b));
    } else if constexpr (Op == BinaryOp::Mul) {
        return static_cast<T>(wrapping(a) * wrapping(b));
    } else if constexpr (Op == BinaryOp::Div || Op == BinaryOp::Mod || Op == BinaryOp::Fmod) {
        return divide_elements<Op>(a, b);
    } else if constexpr (Op == BinaryOp::Min) {
        return a < b || a != a ? a : b;  // NOLINT(misc-redundant-expression): NaN
    } else if constexpr (Op == BinaryOp::Max) {
        return a > b || a != a ? a : b;  // NOLINT(misc-redundant-expression): NaN
    } else if constexpr (Op == BinaryOp::PRelu) {
        return a < T{0} ? static_cast<T>(wrapping(a) * wrapping(b)) : a;
    } else if constexpr (Op == BinaryOp::Pow && std::integral<T>) {
        return whole_power(a, b);
    } else if constexpr (Op == BinaryOp::Pow) {
        return b == 3 ? a * a * a : std::pow(a, b);
    } else if constexpr (Op == BinaryOp::Equal) {
        return a == b;
    } else if constexpr (Op == BinaryOp::Less) {
        return a < b;
    } else if constexpr (Op == BinaryOp::LessOrEqual) {
        return a <= b;
    } else {
        return combine_bits<Op>(a, b);
    }
}

/// Compilers turn a loop of this fixed length into vector code even at -O2.
inline constexpr int64_t vector_run = 16;

/// Reads one row of an operand, an element or `vector_run` elements at a time.
template <class T>
class RowReader {
public:
    RowReader(const BlockOperand& operand, int64_t row)
        : start_(static_cast<const T*>(operand.data) + row * operand.row_stride), step_(operand.step) {}

    T operator[](int64_t column) const { return start_[column * step_]; }

    /// Call once before `run_at`.
    void prepare_runs() {
        const T first = *start_;
        for (T& copy : copies_) {
            copy = first;
        }
    }

    const T* run_at(int64_t column) const { return step_ != 0 ? start_ + column : copies_; }

private:
    const T* start_;
    int64_t step_;
    T copies_[vector_run];
};

/// Masks are large, and they come from the comparisons and the logic. So are pictures of 32-bit integers.
template <BinaryOp Op, class T>
inline constexpr bool combines_in_runs = ONNXLITE_HAS_OS && (Op >= BinaryOp::Equal && Op <= BinaryOp::Xor
                                                                 ? sizeof(T) == (Op <= BinaryOp::LessOrEqual ? 4 : 1)
                                                                 : std::is_same_v<T, int32_t> && Op <= BinaryOp::Mul);

template <BinaryOp Op, class T>
void combine_plainly(Isa /*isa*/, const CombineBlock& block) {
    using Result = decltype(combine_elements<Op>(T(), T()));
    using Out = std::conditional_t<std::is_same_v<Result, bool>, uint8_t, Result>;
    const int64_t columns = block.columns;
    for (int64_t row = 0; row < block.rows; ++row) {
        RowReader<T> a(block.in[0], row);
        RowReader<T> b(block.in[1], row);
        Out* out = static_cast<Out*>(block.out) + row * columns;
        int64_t at = 0;
        if constexpr (combines_in_runs<Op, T>) {
            a.prepare_runs();
            b.prepare_runs();
            for (; at + vector_run <= columns; at += vector_run) {
                const T* a_run = a.run_at(at);
                const T* b_run = b.run_at(at);
                Out results[vector_run];
                for (int i = 0; i < vector_run; ++i) {
                    results[i] = combine_elements<Op>(a_run[i], b_run[i]);
                }
                std::memcpy(out + at, results, sizeof results);
            }
        }
        for (; at < columns; ++at) {
            out[at] = combine_elements<Op>(a[at], b[at]);
        }
    }
}

using CombineFunction = void (*)(Isa isa, const CombineBlock& block);

struct BinaryLoops {
    template <BinaryOp Op, class T>
    static constexpr CombineFunction combiner() {
        return combine_plainly<Op, T>;
    }
};

}  // namespace onnxlite::detail
