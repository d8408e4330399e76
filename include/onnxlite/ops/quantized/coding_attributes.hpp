// How a fused node stores a scale and a zero point that are known at load.
#pragma once

#include <array>

#include "onnxlite/backends/cpu/integer/quantize.hpp"
#include "onnxlite/graph/attribute.hpp"

namespace onnxlite::detail {

constexpr Attribute coding_attribute(std::string_view name, const ByteCoding& coding) {
    return {name, std::array{coding.scale, static_cast<float>(coding.zero), static_cast<float>(coding.flip),
                             static_cast<float>(coding.low), static_cast<float>(coding.high)}};
}

constexpr ByteCoding stored_coding(const Attributes& attributes, std::string_view name) {
    const std::span<const float> items = attributes.reals(name);
    if (items.empty()) {
        return {};
    }
    return {items[0], static_cast<int32_t>(items[1]), static_cast<uint8_t>(items[2]), static_cast<int32_t>(items[3]),
            static_cast<int32_t>(items[4])};
}

constexpr DataType type_of_coding(const ByteCoding& coding) {
    return coding.flip != 0 ? DataType::Int8 : DataType::UInt8;
}

}  // namespace onnxlite::detail
