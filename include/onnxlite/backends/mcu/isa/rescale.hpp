// From a sum of products to a byte, in integers.
#pragma once

#include <algorithm>

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail::mcu {

/// `value` over 2^shift, rounded to the nearest integer, and to the even one of two. `shift` is at least 1.
template <class T>
constexpr T shift_rounding(T value, int shift) {
    return (value + ((T{1} << (shift - 1)) - 1) + ((value >> shift) & 1)) >> shift;
}

/// Gives `(sum * multiplier + offset) >> shift`. The offset holds the bias, the zero point and a half for rounding.
/// The multiplier has the 24 bits of a float scale, which leaves room beneath it for the rest.
struct Rescale {
    static constexpr int32_t shift_bits = 63;
    static constexpr int32_t odd_zero_bit = 64;
    static constexpr int32_t multiplier_bits = ~127;

    uint32_t offset_low = 0;
    uint32_t offset_high = 0;
    int32_t factor = 0;

    constexpr int64_t scaled(int32_t sum) const {
        return int64_t{sum} * (factor & multiplier_bits) +
               static_cast<int64_t>(uint64_t{offset_high} << 32 | offset_low);
    }

    /// Usually the high word is the whole answer: the scale is under a half, and the low word shows that it is no tie.
    ONNXLITE_ALWAYS_INLINE constexpr int32_t unbounded(int32_t sum) const {
        const int64_t value = scaled(sum);
        if (static_cast<uint32_t>(value) != 0 && (factor & 32) != 0) [[likely]] {
            return static_cast<int32_t>(value >> 32) >> (factor & 31);
        }
        return exact(sum);
    }

    ONNXLITE_NOINLINE constexpr int32_t exact(int32_t sum) const {
        const int64_t value = scaled(sum);
        const int shift = factor & shift_bits;
        const int64_t code = value >> shift;
        const bool is_tie = code << shift == value;
        const bool is_odd = ((code & 1) != 0) != ((factor & odd_zero_bit) != 0);
        return static_cast<int32_t>(std::clamp<int64_t>(code - (is_tie && is_odd ? 1 : 0), -128, 127));
    }
};

}  // namespace onnxlite::detail::mcu
