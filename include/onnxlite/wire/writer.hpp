// Writes the fields of a protobuf message.
#pragma once

#include "onnxlite/core/vector.hpp"
#include "onnxlite/wire/reader.hpp"

namespace onnxlite::detail {

class Writer {
public:
    constexpr std::string_view bytes() const { return {bytes_.data(), bytes_.size()}; }

    constexpr Writer& integer(uint32_t number, int64_t value) {
        tag(number, WireType::Varint);
        return varint(static_cast<uint64_t>(value));
    }

    constexpr Writer& real(uint32_t number, float value) {
        tag(number, WireType::Fixed32);
        const auto bits = std::bit_cast<uint32_t>(value);
        for (int shift = 0; shift < 32; shift += 8) {
            bytes_.push_back(static_cast<char>(bits >> shift));
        }
        return *this;
    }

    constexpr Writer& text(uint32_t number, std::string_view payload) {
        tag(number, WireType::Length);
        varint(payload.size());
        return raw(payload);
    }

    constexpr Writer& message(uint32_t number, const Writer& inner) { return text(number, inner.bytes()); }

    constexpr Writer& tag(uint32_t number, WireType type) {
        return varint(uint64_t{number} << 3 | static_cast<uint64_t>(type));
    }

    constexpr Writer& varint(uint64_t value) {
        for (; value >= 0x80; value >>= 7) {
            bytes_.push_back(static_cast<char>(value | 0x80));
        }
        bytes_.push_back(static_cast<char>(value));
        return *this;
    }

    /// Bytes that are already encoded.
    constexpr Writer& raw(std::string_view encoded) {
        size_t at = bytes_.size();
        bytes_.resize(at + encoded.size());
        for (const char byte : encoded) {
            bytes_[at++] = byte;
        }
        return *this;
    }

private:
    Vector<char> bytes_;
};

}  // namespace onnxlite::detail
