// The element types that the device holds, and their way there and back. See `device_widening`.
#pragma once

#include <cstring>

#include "onnxlite/core/tensor_view.hpp"
#include "onnxlite/ops/api/schema.hpp"

namespace onnxlite::detail::gpu {

/// Types of 8 bytes are two words there, the low one first.
inline constexpr TypeSet device_types = types::numbers | DataType::Bool;

/// Calls `visit(host element, device element)` if they differ, and returns whether they do.
bool with_widened_type(DataType type, const auto& visit) {
    switch (type) {
        case DataType::Bool:
        case DataType::UInt8:
            return visit(uint8_t(), uint32_t()), true;
        case DataType::Int8:
            return visit(int8_t(), int32_t()), true;
        case DataType::UInt16:
            return visit(uint16_t(), uint32_t()), true;
        case DataType::Int16:
            return visit(int16_t(), int32_t()), true;
        case DataType::Float16:
            return visit(Float16(), float()), true;
        case DataType::BFloat16:
            return visit(BFloat16(), float()), true;
        default:
            return false;
    }
}

/// Either side may have any alignment.
template <class From, class To>
void convert_elements(const std::byte* from, std::byte* to, int64_t count) {
    for (size_t i = 0; i < static_cast<size_t>(count); ++i) {
        From element;
        std::memcpy(&element, from + i * sizeof(From), sizeof(From));
        const auto converted = static_cast<To>(element);  // NOLINT(bugprone-signed-char-misuse): int8 is a number
        std::memcpy(to + i * sizeof(To), &converted, sizeof(To));
    }
}

inline void widen_elements(DataType type, const std::byte* host, std::byte* device, int64_t count) {
    const auto widen = [&]<class Narrow, class Wide>(Narrow, Wide) {
        convert_elements<Narrow, Wide>(host, device, count);
    };
    if (!with_widened_type(type, widen)) {
        std::memcpy(device, host, static_cast<size_t>(count) * element_size(type));
    }
}

inline void narrow_elements(DataType type, const std::byte* device, std::byte* host, int64_t count) {
    const auto narrow = [&]<class Narrow, class Wide>(Narrow, Wide) {
        convert_elements<Wide, Narrow>(device, host, count);
    };
    if (!with_widened_type(type, narrow)) {
        std::memcpy(host, device, static_cast<size_t>(count) * element_size(type));
    }
}

}  // namespace onnxlite::detail::gpu
