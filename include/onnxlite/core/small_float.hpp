// The floating-point formats narrower than float, as bit patterns with exact conversions.
#pragma once

#include <limits>

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

inline constexpr float float_infinity = std::numeric_limits<float>::infinity();

/// What a format does with the codes at the top of its range.
enum class Specials : uint8_t {
    Ieee,            ///< Infinities and NaNs.
    NanOnly,         ///< "FN": the all-ones code is NaN.
    NanAsMinusZero,  ///< "FNUZ": the code of -0 is NaN.
    None,
};

struct FloatFormat {
    int exponent_bits;
    int mantissa_bits;
    int bias;
    Specials specials;

    constexpr uint32_t sign_bit() const { return uint32_t{1} << (exponent_bits + mantissa_bits); }
    constexpr uint32_t infinity() const { return sign_bit() - (uint32_t{1} << mantissa_bits); }

    constexpr uint32_t largest() const {
        return specials == Specials::Ieee ? infinity() - 1 : sign_bit() - (specials == Specials::NanOnly ? 2 : 1);
    }

    constexpr uint32_t nan(uint32_t sign) const {
        switch (specials) {
            case Specials::Ieee:
                return sign | infinity() | (uint32_t{1} << (mantissa_bits - 1));
            case Specials::NanOnly:
                return sign | (sign_bit() - 1);
            default:
                return sign_bit();
        }
    }
};

inline constexpr FloatFormat float16_format{5, 10, 15, Specials::Ieee};
inline constexpr FloatFormat bfloat16_format{8, 7, 127, Specials::Ieee};
inline constexpr FloatFormat e4m3fn_format{4, 3, 7, Specials::NanOnly};
inline constexpr FloatFormat e4m3fnuz_format{4, 3, 8, Specials::NanAsMinusZero};
inline constexpr FloatFormat e5m2_format{5, 2, 15, Specials::Ieee};
inline constexpr FloatFormat e5m2fnuz_format{5, 2, 16, Specials::NanAsMinusZero};
inline constexpr FloatFormat e2m1_format{2, 1, 1, Specials::None};
inline constexpr FloatFormat e2m3_format{2, 3, 1, Specials::None};
inline constexpr FloatFormat e3m2_format{3, 2, 3, Specials::None};

constexpr double power_of_two(int exponent) {
    return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

constexpr double decode_float(uint32_t bits, const FloatFormat& format) {
    const uint32_t code = bits & (format.sign_bit() - 1);
    const double sign = (bits & format.sign_bit()) != 0 ? -1.0 : 1.0;
    if (format.specials == Specials::Ieee && code == format.infinity()) {
        return sign < 0 ? -std::numeric_limits<double>::infinity() : std::numeric_limits<double>::infinity();
    }
    if (code > format.largest() || (format.specials == Specials::NanAsMinusZero && bits == format.sign_bit())) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    const uint32_t leading_one = uint32_t{1} << format.mantissa_bits;
    const int exponent = static_cast<int>(code >> format.mantissa_bits);
    const uint32_t mantissa = (code & (leading_one - 1)) | (exponent > 0 ? leading_one : 0);
    return sign * mantissa * power_of_two((exponent > 0 ? exponent : 1) - format.bias - format.mantissa_bits);
}

/// Rounds to nearest, ties to even. Beyond the range, `saturate` gives the largest finite value; otherwise the
/// result is infinity, or NaN in a format that has none.
constexpr uint32_t encode_float(double value, const FloatFormat& format, bool saturate = false) {
    const auto bits = std::bit_cast<uint64_t>(value);
    const uint32_t sign = (bits >> 63) != 0 ? format.sign_bit() : 0;
    if (bits << 1 > uint64_t{0x7ff} << 53) {  // NaN, also in a file with fast maths.
        return format.nan(sign);
    }
    const int exponent = static_cast<int>((bits >> 52) & 0x7ff) - 1023 + format.bias;
    const int shift = 52 - format.mantissa_bits + (exponent < 1 ? 1 - exponent : 0);
    uint64_t code = 0;
    if (shift < 55) {
        const uint64_t mantissa = (bits & ((uint64_t{1} << 52) - 1)) | (uint64_t{1} << 52);
        const uint64_t rounded = (mantissa + (uint64_t{1} << (shift - 1)) - 1 + ((mantissa >> shift) & 1)) >> shift;
        code = (static_cast<uint64_t>(exponent < 1 ? 0 : exponent - 1) << format.mantissa_bits) + rounded;
    }
    if (code <= format.largest()) {
        return code == 0 && format.specials == Specials::NanAsMinusZero ? 0 : sign | static_cast<uint32_t>(code);
    }
    if (saturate || format.specials == Specials::None) {
        return sign | format.largest();
    }
    return format.specials == Specials::Ieee ? sign | format.infinity() : format.nan(sign);
}

template <const FloatFormat& Format>
struct HalfFloat {
    uint16_t bits;

    HalfFloat() = default;
    constexpr explicit HalfFloat(double value) : bits(static_cast<uint16_t>(encode_float(value, Format))) {}

    constexpr operator float() const {
        // Infinity and NaN are made of bits, because a user's file with fast maths would drop the constants.
        const uint32_t code = bits & 0x7FFFU;
        const uint32_t special = code == Format.infinity() ? (bits & 0x8000U) << 16 | 0x7F800000U : 0x7FC00000U;
        return std::bit_cast<float>(code >= Format.infinity()
                                        ? special
                                        : std::bit_cast<uint32_t>(static_cast<float>(decode_float(bits, Format))));
    }
};

}  // namespace onnxlite::detail
