// A cursor over the fields of one protobuf message. Every read is bounds-checked.
#pragma once

#include <string_view>

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

enum class WireType : uint8_t { Varint = 0, Fixed64 = 1, Length = 2, GroupStart = 3, GroupEnd = 4, Fixed32 = 5 };

enum class WireFault : uint8_t { None, Truncated, LongVarint, BadWireType, BadFieldNumber, UnmatchedGroup };

struct Field {
    uint32_t number = 0;
    WireType type = WireType::Varint;
    uint64_t value = 0;  ///< The number, the bits of a fixed field, or the length of the payload.
    const char* payload = nullptr;

    constexpr bool is(uint32_t wanted, WireType wanted_type) const { return number == wanted && type == wanted_type; }
    constexpr std::string_view bytes() const { return {payload, static_cast<size_t>(value)}; }
};

/// The `size` bytes at `bytes`, as a little-endian number.
template <class Byte>
constexpr uint64_t load_little_endian(const Byte* bytes, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; ++i) {
        value |= uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
    }
    return value;
}

class Reader {
public:
    constexpr Reader() = default;
    constexpr Reader(const char* begin, const char* end) : at_(begin), end_(end) {}
    constexpr explicit Reader(std::string_view bytes) : Reader(bytes.data(), bytes.data() + bytes.size()) {}

    constexpr const char* position() const { return at_; }
    constexpr const char* end() const { return end_; }
    constexpr bool at_end() const { return at_ == end_; }
    constexpr WireFault fault() const { return fault_; }

    /// False at the end or at a fault; `field` then holds as much of the faulty field as could be read.
    /// A group comes back as one field with no payload.
    constexpr bool next(Field& field) {
        if (at_ == end_ || !read_field(field)) {
            return false;
        }
        if (field.type == WireType::GroupStart) {
            return skip_group(field.number);
        }
        return field.type != WireType::GroupEnd || stop(WireFault::UnmatchedGroup);
    }

    /// Reads one value with no tag, as a packed field holds them.
    constexpr bool read_value(WireType type, uint64_t& value) {
        return type == WireType::Varint ? read_varint(value) : read_fixed(type == WireType::Fixed32 ? 4 : 8, value);
    }

private:
    constexpr bool stop(WireFault fault) {
        fault_ = fault;
        at_ = end_;
        return false;
    }

    constexpr bool read_varint(uint64_t& value) {
        value = 0;
        for (int shift = 0; shift < 70; shift += 7) {
            if (at_ == end_) {
                return stop(WireFault::Truncated);
            }
            const auto byte = static_cast<unsigned char>(*at_++);
            value |= static_cast<uint64_t>(byte & 0x7f) << shift;
            if (byte < 0x80) {
                return true;
            }
        }
        return stop(WireFault::LongVarint);
    }

    constexpr bool read_fixed(size_t size, uint64_t& value) {
        if (static_cast<size_t>(end_ - at_) < size) {
            return stop(WireFault::Truncated);
        }
        value = load_little_endian(at_, size);
        at_ += size;
        return true;
    }

    constexpr bool read_payload(Field& field) {
        if (!read_varint(field.value)) {
            return false;
        }
        field.payload = at_;
        if (field.value > static_cast<uint64_t>(end_ - at_)) {
            return stop(WireFault::Truncated);
        }
        at_ += field.value;
        return true;
    }

    constexpr bool read_field(Field& field) {
        uint64_t tag = 0;
        field.number = 0;
        field.payload = nullptr;
        if (!read_varint(tag)) {
            return false;
        }
        field.number = static_cast<uint32_t>(tag >> 3);
        field.type = static_cast<WireType>(tag & 7);
        if (field.type > WireType::Fixed32) {
            return stop(WireFault::BadWireType);
        }
        if (field.number == 0 || tag > 0xffffffff) {
            return stop(WireFault::BadFieldNumber);
        }
        if (field.type == WireType::Length) {
            return read_payload(field);
        }
        const bool is_group = field.type == WireType::GroupStart || field.type == WireType::GroupEnd;
        return is_group || read_value(field.type, field.value);
    }

    constexpr bool skip_group(uint32_t number) {
        Field inner;
        for (size_t depth = 1; depth > 0;) {
            if (!read_field(inner)) {
                return false;
            }
            depth += inner.type == WireType::GroupStart ? 1 : 0;
            depth -= inner.type == WireType::GroupEnd ? 1 : 0;
        }
        return inner.number == number || stop(WireFault::UnmatchedGroup);
    }

    const char* at_ = nullptr;
    const char* end_ = nullptr;
    WireFault fault_ = WireFault::None;
};

}  // namespace onnxlite::detail
