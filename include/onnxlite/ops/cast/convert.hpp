// Converts numbers of any type to any other, through blocks of int64 or of double.
#pragma once

#include <algorithm>
#include <cstring>

#include "onnxlite/ops/api/run_context.hpp"
#include "onnxlite/ops/api/schema.hpp"

namespace onnxlite::detail {

enum class ExponentRounding : uint8_t { Up, Down, Nearest };

struct Conversion {
    DataType from = DataType::Undefined;
    DataType to = DataType::Undefined;
    bool saturates = true;  ///< Only the 8-bit floats do.
    ExponentRounding rounding = ExponentRounding::Up;
};

/// Rounds towards zero, to bits that an integer type then cuts to its width. ONNX leaves the result open beyond the
/// type's range; here NaN gives 0, and what 64 bits cannot hold gives the nearest that they can.
template <std::floating_point Real>
constexpr int64_t truncate_real(Real value, bool is_uint64 = false) {
    constexpr auto limit = static_cast<Real>(0x1p63);
    if (value > -limit && value < limit) {
        return static_cast<int64_t>(value);
    }
    if (is_uint64 && value > 0) {
        return value < 2 * limit ? static_cast<int64_t>(static_cast<uint64_t>(value)) : -1;
    }
    return value > 0 ? std::numeric_limits<int64_t>::max() : value < 0 ? std::numeric_limits<int64_t>::min() : 0;
}

/// The same for the integers of 2 and 4 bits, where ONNX's reference and its tests give 0 beyond the range.
constexpr int64_t truncate_to_tiny_integer(double value, DataType type) {
    const int64_t count = int64_t{1} << facts_of(type).stored_bits;
    const int64_t lowest = is_signed_integer(type) ? -count / 2 : 0;
    const int64_t whole = truncate_real(value);
    return whole >= lowest && whole < lowest + count ? whole : 0;
}

constexpr double decode_e8m0(uint8_t code) {
    return code == 0xFF ? std::numeric_limits<double>::quiet_NaN() : power_of_two(code - 127);
}

/// The sign is ignored. Beyond the range, and for zero, the result is the nearest end of it, or else NaN.
constexpr uint8_t encode_e8m0(double value, const Conversion& conversion) {
    const auto bits = std::bit_cast<uint64_t>(value);
    const uint64_t fraction = bits & ((uint64_t{1} << 52) - 1);
    const bool rounds_up = conversion.rounding == ExponentRounding::Up
                               ? fraction != 0
                               : conversion.rounding == ExponentRounding::Nearest && (fraction >> 51) != 0;
    const int code = static_cast<int>((bits >> 52) & 0x7FF) - 1023 + 127 + (rounds_up ? 1 : 0);
    const bool is_nan = value != value || (!conversion.saturates && (code < 0 || code > 0xFE));
    return static_cast<uint8_t>(is_nan ? 0xFF : std::clamp(code, 0, 0xFE));
}

template <class Stored, class Wide>
void widen_stored(const std::byte* in, Wide* out, int count) {
    for (int i = 0; i < count; ++i) {
        out[i] = static_cast<Wide>(Unaligned<Stored>{in}[i]);
    }
}

template <class Stored, class Wide>
void narrow_to_stored(const Wide* in, std::byte* out, int count) {
    for (int i = 0; i < count; ++i) {
        const auto value = static_cast<Stored>(in[i]);
        std::memcpy(out + static_cast<size_t>(i) * sizeof value, &value, sizeof value);
    }
}

/// Integers and bool; any other type gives its bits.
inline void read_as_integers(DataType type, const std::byte* in, int64_t* out, int count) {
    const bool is_signed = is_signed_integer(type);
    switch (element_size(type)) {
        case 1:
            return is_signed ? widen_stored<int8_t>(in, out, count) : widen_stored<uint8_t>(in, out, count);
        case 2:
            return is_signed ? widen_stored<int16_t>(in, out, count) : widen_stored<uint16_t>(in, out, count);
        case 4:
            return is_signed ? widen_stored<int32_t>(in, out, count) : widen_stored<uint32_t>(in, out, count);
        default:
            return widen_stored<int64_t>(in, out, count);
    }
}

/// Keeps the low bits, and may change `in`.
inline void write_from_integers(DataType type, int64_t* in, std::byte* out, int count) {
    if (type == DataType::Bool) {
        return narrow_to_stored<bool>(in, out, count);
    }
    const int unused = 64 - facts_of(type).stored_bits;
    for (int i = 0; unused > 56 && i < count; ++i) {
        const uint64_t high = static_cast<uint64_t>(in[i]) << unused;
        in[i] = is_signed_integer(type) ? static_cast<int64_t>(high) >> unused : static_cast<int64_t>(high >> unused);
    }
    switch (element_size(type)) {
        case 1:
            return narrow_to_stored<uint8_t>(in, out, count);
        case 2:
            return narrow_to_stored<uint16_t>(in, out, count);
        case 4:
            return narrow_to_stored<uint32_t>(in, out, count);
        default:
            return narrow_to_stored<int64_t>(in, out, count);
    }
}

/// `codes` is working memory for `count` elements.
inline void read_as_reals(DataType type, const std::byte* in, double* out, int64_t* codes, int count) {
    if (type == DataType::Float || type == DataType::Double) {
        return type == DataType::Float ? widen_stored<float>(in, out, count) : widen_stored<double>(in, out, count);
    }
    if (type == DataType::UInt64) {
        return widen_stored<uint64_t>(in, out, count);
    }
    read_as_integers(type, in, codes, count);
    const FloatFormat* format = small_float_format(type);
    for (int i = 0; i < count; ++i) {
        if (format != nullptr) {
            out[i] = decode_float(static_cast<uint32_t>(codes[i]), *format);
        } else if (type == DataType::Float8E8M0) {
            out[i] = decode_e8m0(static_cast<uint8_t>(codes[i]));
        } else {
            out[i] = static_cast<double>(codes[i]);
        }
    }
}

inline void write_from_reals(const Conversion& conversion, const double* in, std::byte* out, int64_t* codes,
                             int count) {
    const DataType type = conversion.to;
    if (type == DataType::Float || type == DataType::Double) {
        return type == DataType::Float ? narrow_to_stored<float>(in, out, count)
                                       : narrow_to_stored<double>(in, out, count);
    }
    const FloatFormat* format = small_float_format(type);
    const bool saturates = conversion.saturates && element_size(type) == 1;
    for (int i = 0; i < count; ++i) {
        if (format != nullptr) {
            codes[i] = encode_float(in[i], *format, saturates);
        } else if (type == DataType::Float8E8M0) {
            codes[i] = encode_e8m0(in[i], conversion);
        } else if (types::tiny_integers.contains(type)) {
            codes[i] = truncate_to_tiny_integer(in[i], type);
        } else {
            codes[i] = type == DataType::Bool ? in[i] != 0 : truncate_real(in[i], type == DataType::UInt64);
        }
    }
    write_from_integers(type, codes, out, count);
}

/// A double that a narrower real type rounds as it would the integer itself: the bits that a double lacks only set its
/// last one. Rounding twice could go the wrong way next to a tie.
constexpr double before_narrowing(uint64_t bits, bool is_signed) {
    constexpr uint64_t lost = 0x7FF;
    const bool is_negative = is_signed && (bits >> 63) != 0;
    uint64_t size = is_negative ? 0 - bits : bits;
    size = (size >> 53) != 0 && (size & lost) != 0 ? (size & ~lost) | (lost + 1) : size;
    return is_negative ? -static_cast<double>(size) : static_cast<double>(size);
}

/// `in` may lie at any byte address.
ONNXLITE_NOINLINE inline void convert_numbers(const Conversion& conversion, const std::byte* in, std::byte* out,
                                              int64_t count) {
    constexpr int64_t block = ONNXLITE_HAS_OS ? 128 : 8;
    int64_t integers[block];
    double reals[block];
    for (int64_t left = count; left > 0; left -= block) {
        const int size = static_cast<int>(std::min(block, left));
        if (is_integer(conversion.from) && element_size(conversion.from) == 8 && is_real(conversion.to) &&
            conversion.to != DataType::Double) {
            for (int i = 0; i < size; ++i) {
                reals[i] = before_narrowing(Unaligned<uint64_t>{in}[i], conversion.from == DataType::Int64);
            }
            write_from_reals(conversion, reals, out, integers, size);
        } else if (is_real(conversion.from) || is_real(conversion.to)) {
            read_as_reals(conversion.from, in, reals, integers, size);
            write_from_reals(conversion, reals, out, integers, size);
        } else {
            read_as_integers(conversion.from, in, integers, size);
            write_from_integers(conversion.to, integers, out, size);
        }
        in += static_cast<size_t>(size) * element_size(conversion.from);
        out += static_cast<size_t>(size) * element_size(conversion.to);
    }
}

}  // namespace onnxlite::detail
