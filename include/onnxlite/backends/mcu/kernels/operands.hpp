// What every kernel works with: the addresses of its operands, and how bytes stand for numbers.
#pragma once

#include <cstring>

#include "onnxlite/backends/mcu/isa/core.hpp"

namespace onnxlite::detail::mcu {

/// Null where one is left out.
template <int Inputs>
struct Operands {
    const void* inputs[Inputs] = {};
    void* y = nullptr;
    std::byte* scratch = nullptr;

    template <class T>
    const T* input(int index) const {
        return static_cast<const T*>(inputs[index]);
    }
};

/// Kernels compute on signed bytes. An unsigned one with its top bit flipped is a signed one that is 128 smaller.
struct Coding {
    int8_t zero = 0;
    uint8_t flip = 0;   ///< 128 for unsigned bytes.
    int8_t low = -128;  ///< Results are clamped to these.
    int8_t high = 127;

    constexpr int signed_code(uint8_t byte) const { return static_cast<int8_t>(byte ^ flip); }
    constexpr int centred(uint8_t byte) const { return signed_code(byte) - zero; }

    constexpr uint8_t byte_of(int32_t code) const {
        return static_cast<uint8_t>(std::clamp<int32_t>(code, low, high) ^ flip);
    }

    constexpr bool clamps() const { return low != -128 || high != 127; }
};

template <class T>
ONNXLITE_ALWAYS_INLINE T load_unaligned(const void* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

/// The C library of small firmware copies a byte at a time. `to` may overlap `from` unless it comes second.
ONNXLITE_ALWAYS_INLINE void copy_up(std::byte* to, const std::byte* from, int bytes, uint8_t flip = 0) {
    for (; bytes >= 8; bytes -= 8, from += 8, to += 8) {
        const uint32_t first = load_unaligned<uint32_t>(from) ^ (flip * 0x01010101U);
        const uint32_t second = load_unaligned<uint32_t>(from + 4) ^ (flip * 0x01010101U);
        std::memcpy(to, &first, 4);
        std::memcpy(to + 4, &second, 4);
    }
    for (; bytes > 0; --bytes) {
        *to++ = *from++ ^ std::byte{flip};
    }
}

/// The same from the end, so `to` may come second.
ONNXLITE_ALWAYS_INLINE void copy_down(std::byte* to, const std::byte* from, int bytes) {
    for (; bytes % 8 != 0; --bytes) {
        to[bytes - 1] = from[bytes - 1];
    }
    for (; bytes != 0; bytes -= 8) {
        const auto first = load_unaligned<uint32_t>(from + bytes - 8);
        const auto second = load_unaligned<uint32_t>(from + bytes - 4);
        std::memcpy(to + bytes - 8, &first, 4);
        std::memcpy(to + bytes - 4, &second, 4);
    }
}

}  // namespace onnxlite::detail::mcu
