// The types, and the elementary functions of doubles. Each keeps NaN, and has a relative error below 1e-15.

#if ONNXLITE_GNU
inline constexpr int wide_lanes = lanes > 1 ? lanes / 2 : 1;
using DoubleVector = double __attribute__((vector_size(8 * wide_lanes)));
using WordVector = uint64_t __attribute__((vector_size(8 * wide_lanes)));
using Doubles = std::conditional_t<lanes == 1, double, DoubleVector>;
using Words = std::conditional_t<lanes == 1, uint64_t, WordVector>;
#else
inline constexpr int wide_lanes = 1;
using Doubles = double;
using Words = uint64_t;
#endif

/// From any byte address.
template <class Wide>
ONNXLITE_ALWAYS_INLINE Wide load_wide(const void* from) {
    Wide v;
    std::memcpy(&v, from, sizeof v);
    return v;
}

ONNXLITE_ALWAYS_INLINE Doubles splat_double(double value) {
    return value - Doubles{};
}

/// Keeps NaN. Where `low` is above `high`, the result is `high`.
ONNXLITE_ALWAYS_INLINE Doubles clamp_doubles(Doubles x, Doubles low, Doubles high) {
    x = x < low ? low : x;
    return x > high ? high : x;
}

/// Adding this rounds a small number to a whole one, and leaves it in the low bits.
inline constexpr double double_rounder = 0x1.8p52;

/// Ln 2 in two parts, the first short enough that its product with an exponent is exact.
inline constexpr double ln2_high = 0x1.62e42feep-1;
inline constexpr double ln2_low = 0x1.a39ef35793c76p-33;

/// For a whole `n` from -1022 to 1023.
ONNXLITE_ALWAYS_INLINE Doubles two_to_the(Doubles n) {
    const Doubles biased = n + (double_rounder + 1023);
    const Words bits = load_wide<Words>(&biased) << 52;
    return load_wide<Doubles>(&bits);
}

/// e^x / 2^n - 1, for the whole `n` that makes it least.
ONNXLITE_ALWAYS_INLINE Doubles exp_excess(Doubles x, Doubles& n) {
    n = (x * 1.4426950408889634 + double_rounder) - double_rounder;
    const Doubles r = (x - n * ln2_high) - n * ln2_low;
    double factorial = 6227020800;  // Of 13: Taylor's series from there down.
    Doubles series = splat_double(1 / factorial);
    ONNXLITE_UNROLL
    for (int power = 13; power > 2; --power) {
        factorial /= power;
        series = series * r + 1 / factorial;
    }
    return r * r * series + r;
}

ONNXLITE_ALWAYS_INLINE Doubles exp_of_doubles(Doubles x) {
    x = clamp_doubles(x, splat_double(-750), splat_double(750));
    Doubles n;
    const Doubles fraction = exp_excess(x, n) + 1.0;
    // 2^n as two factors, because it can lie outside the range of normal doubles.
    const Doubles half = (n * 0.5 + double_rounder) - double_rounder;
    return fraction * two_to_the(half) * two_to_the(n - half);
}

ONNXLITE_ALWAYS_INLINE Doubles tanh_of_doubles(Doubles x) {
    const Words sign = load_wide<Words>(&x) & (uint64_t{1} << 63);
    Words bits = load_wide<Words>(&x) ^ sign;
    const Doubles size = load_wide<Doubles>(&bits);
    Doubles n;
    const Doubles excess = exp_excess(size > 25.0 ? splat_double(50) : size + size, n);
    const Doubles less_one = excess * two_to_the(n) + (two_to_the(n) - 1.0);
    const Doubles y = less_one / (less_one + 2.0);
    bits = load_wide<Words>(&y) | sign;
    return load_wide<Doubles>(&bits);
}

/// For a normal, positive and finite `x`. `scaling` is the power of two that it has been multiplied by.
ONNXLITE_ALWAYS_INLINE Doubles log_of_normal(Doubles x, Doubles scaling) {
    // x = m 2^n with m in [sqrt(1/2), sqrt(2)), and ln m = 2 atanh(s).
    constexpr uint64_t one_less_root = std::bit_cast<uint64_t>(1.0) - std::bit_cast<uint64_t>(0.7071067811865476);
    const Words biased = (load_wide<Words>(&x) + one_less_root) >> 52;
    const Words m = load_wide<Words>(&x) - ((biased - 1023) << 52);
    const Words shifted = biased | std::bit_cast<uint64_t>(0x1p52);
    const Doubles n = load_wide<Doubles>(&shifted) - (0x1p52 + 1023) - scaling;
    const Doubles f = load_wide<Doubles>(&m) - 1.0;
    const Doubles s = f / (f + 2.0);
    const Doubles square = s * s;
    Doubles series = splat_double(2.0 / 21);
    ONNXLITE_UNROLL
    for (int odd = 19; odd > 1; odd -= 2) {
        series = series * square + 2.0 / odd;
    }
    return n * ln2_high + (n * ln2_low + (s * (square * series - f) + f));
}

ONNXLITE_ALWAYS_INLINE Doubles log_of_doubles(Doubles x) {
    using Limits = std::numeric_limits<double>;
    const Doubles scaling = x < Limits::min() ? splat_double(54) : splat_double(0);
    Doubles y = log_of_normal(x * two_to_the(scaling), scaling);
    y = x < Limits::infinity() ? y : x;
    y = x < 0.0 ? splat_double(Limits::quiet_NaN()) : y;
    return x == 0.0 ? splat_double(-Limits::infinity()) : y;
}
