// Reads and writes elements whose numeric type is only known at run time, for paths too rare to compile per type.
#pragma once

#include <cmath>
#include <cstring>

#include "onnxlite/graph/tensor_info.hpp"

namespace onnxlite::detail {

/// `data` may have any alignment.
ONNXLITE_NOINLINE inline double load_any_number(DataType type, const std::byte* data, int64_t index) {
    const size_t size = element_size(type);
    uint64_t bits = 0;
    std::memcpy(&bits, data + static_cast<size_t>(index) * size, size < sizeof(bits) ? size : sizeof(bits));
    if (type == DataType::Float) {
        return static_cast<double>(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    }
    if (is_real(type)) {
        const FloatFormat* format = small_float_format(type);
        return format != nullptr ? decode_float(static_cast<uint32_t>(bits), *format) : std::bit_cast<double>(bits);
    }
    const size_t unused = 64 - 8 * size;
    return is_signed_integer(type) ? static_cast<double>(static_cast<int64_t>(bits << unused) >> unused)
                                   : static_cast<double>(bits);
}

/// The nearest integer of the type, ties to even. NaN becomes zero.
inline uint64_t nearest_integer_bits(DataType type, double number) {
    const int digits = 8 * static_cast<int>(element_size(type)) - (is_signed_integer(type) ? 1 : 0);
    const uint64_t highest = type == DataType::Bool ? 1 : ~uint64_t{0} >> (64 - digits);
    const double whole = std::nearbyint(number);
    if (whole >= 0) {
        return whole >= static_cast<double>(highest) ? highest : static_cast<uint64_t>(whole);
    }
    if (!is_signed_integer(type) || std::isnan(whole)) {
        return 0;
    }
    return -whole > static_cast<double>(highest) || whole <= -0x1p63 ? ~highest : 0 - static_cast<uint64_t>(-whole);
}

/// Rounds to the nearest value of the type; integers saturate.
ONNXLITE_NOINLINE inline void store_any_number(DataType type, std::byte* data, int64_t index, double number) {
    const uint64_t bits = is_real(type) ? bits_of_real(type, number) : nearest_integer_bits(type, number);
    const size_t size = element_size(type);
    std::memcpy(data + static_cast<size_t>(index) * size, &bits, size < sizeof(bits) ? size : sizeof(bits));
}

}  // namespace onnxlite::detail
