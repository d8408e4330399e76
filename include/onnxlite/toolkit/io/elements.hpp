// The elements of a tensor of any type, for printing, comparing and storing.
#pragma once

#include <cstring>
#include <limits>

#include "onnxlite/core/tensor.hpp"

namespace onnxlite {
namespace detail {

ONNXLITE_LAZY std::string_view bytes_of(const TensorView& tensor) {
    return {static_cast<const char*>(tensor.data()), tensor.size_bytes()};
}

}  // namespace detail

/// Element `index` as a double, which rounds 64-bit integers beyond 2^53. Throws for strings, complex numbers,
/// containers and an index that is too large.
ONNXLITE_LAZY double number_at(const TensorView& tensor, size_t index) {
    const DataType type = tensor.type();
    if (!detail::is_real(type) && !detail::is_integer(type) && type != DataType::Bool) {
        detail::raise_error(Error(ErrorCode::InvalidArgument, "a ", type, " element is not a number"));
    }
    if (index >= tensor.size()) {
        detail::raise_error(Error(ErrorCode::InvalidArgument, "there is no element ", index, " among ", tensor.size()));
    }
    const size_t size = element_size(type);
    uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(tensor.data()) + index * size, size);
    if (const detail::FloatFormat* format = detail::small_float_format(type)) {
        return detail::decode_float(static_cast<uint32_t>(bits), *format);
    }
    if (detail::is_signed_integer(type)) {
        const size_t unused = 64 - 8 * size;
        return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
    }
    switch (type) {
        case DataType::Float:
            return static_cast<double>(std::bit_cast<float>(static_cast<uint32_t>(bits)));
        case DataType::Double:
            return std::bit_cast<double>(bits);
        case DataType::Float8E8M0:
            return bits == 255 ? std::numeric_limits<double>::quiet_NaN()
                               : detail::power_of_two(static_cast<int>(bits) - 127);
        default:
            return static_cast<double>(bits);
    }
}

}  // namespace onnxlite
