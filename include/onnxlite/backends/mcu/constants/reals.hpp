// Arithmetic on reals for constant evaluation, which has no <cmath> and refuses overflow and NaN.
#pragma once

#include <algorithm>

#include "onnxlite/core/small_float.hpp"

namespace onnxlite::detail::mcu {

// Floats go by their bits here, so that NaN can pass through.
inline constexpr uint32_t sign_bit = 0x80000000;
inline constexpr uint32_t infinity_bits = 0x7F800000;
inline constexpr uint32_t nan_bits = 0x7FC00000;

constexpr bool is_nan(uint32_t bits) {
    return (bits & ~sign_bit) > infinity_bits;
}

constexpr double real_of(uint32_t bits) {
    return double{__builtin_bit_cast(float, bits)};
}

constexpr double magnitude(double number) {
    return number < 0 ? -number : number;
}

constexpr uint32_t float_bits(double number) {
    constexpr double overflows = 0x1.ffffffp127;
    if (number >= overflows || number <= -overflows) {
        return infinity_bits | (number < 0 ? sign_bit : 0);
    }
    return __builtin_bit_cast(uint32_t, static_cast<float>(number));
}

enum class Arithmetic : int32_t { Add, Subtract, Multiply, Divide };

/// The bits that the processor would give. A double has enough digits for rounding twice to make no difference.
constexpr uint32_t float_result(Arithmetic op, uint32_t a, uint32_t b) {
    if (op == Arithmetic::Subtract) {
        return float_result(Arithmetic::Add, a, b ^ sign_bit);
    }
    const uint32_t size_a = a & ~sign_bit;
    const uint32_t size_b = b & ~sign_bit;
    if (size_a < infinity_bits && size_b < infinity_bits && (op != Arithmetic::Divide || size_b != 0)) {
        const double x = real_of(a);
        const double y = real_of(b);
        return float_bits(op == Arithmetic::Add ? x + y : op == Arithmetic::Multiply ? x * y : x / y);
    }
    const uint32_t sign = (a ^ b) & sign_bit;
    if (is_nan(a) || is_nan(b)) {
        return nan_bits;
    }
    if (op == Arithmetic::Add) {
        return size_a == size_b && sign != 0 ? nan_bits : size_a > size_b ? a : b;
    }
    if (op == Arithmetic::Multiply) {
        return size_a == 0 || size_b == 0 ? nan_bits : infinity_bits | sign;
    }
    return size_a == size_b ? nan_bits : size_b == infinity_bits ? sign : infinity_bits | sign;
}

constexpr uint32_t float_root(uint32_t bits) {
    if ((bits & ~sign_bit) == 0 || bits >= infinity_bits) {
        return (bits & ~sign_bit) == 0 || bits == infinity_bits ? bits : nan_bits;
    }
    // Halving the exponent is right to within 7%, and each of Newton's steps doubles the digits.
    const double x = real_of(bits);
    auto root = std::bit_cast<double>((std::bit_cast<uint64_t>(x) >> 1) + (uint64_t{1023} << 51));
    for (int step = 0; step < 4; ++step) {
        root = (root + x / root) / 2;
    }
    return float_bits(root);
}

/// To about twelve digits, and bounded far beyond the range of a float.
constexpr double exponential(double number) {
    constexpr double ln2 = 0.6931471805599453;
    const double x = std::clamp(number, -200.0, 200.0);
    const int twos = static_cast<int>(x / ln2 + (x < 0 ? -0.5 : 0.5));
    const double r = x - twos * ln2;
    const double tail = 1 + r / 6 * (1 + r / 7 * (1 + r / 8 * (1 + r / 9 * (1 + r / 10))));
    return power_of_two(twos) * (1 + r * (1 + r / 2 * (1 + r / 3 * (1 + r / 4 * (1 + r / 5 * tail)))));
}

/// Of a number under 2^62.
constexpr int64_t nearest_integer(double number) {
    return static_cast<int64_t>(number < 0 ? number - 0.5 : number + 0.5);
}

}  // namespace onnxlite::detail::mcu
