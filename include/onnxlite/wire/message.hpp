// A message over borrowed bytes, with protobuf's rules: the last scalar wins, repeats of a sub-message merge,
// an absent value is zero, and a field of another wire type is an unknown field.
#pragma once

#include "onnxlite/wire/reader.hpp"

namespace onnxlite::detail {

/// A sub-message that arrives in several pieces is kept as the enclosing bytes and the field numbers that lead to
/// the pieces, so that merging copies nothing.
class Message {
public:
    class Fields;

    constexpr Message() = default;
    constexpr explicit Message(std::string_view bytes) : begin_(bytes.data()), size_(bytes.size()), present_(true) {}

    constexpr bool is_present() const { return present_; }

    /// Where an item of a repeated field begins in the outermost message.
    constexpr int64_t offset_in(const Message& whole) const { return begin_ - whole.begin_; }

    /// The last occurrence; its number is 0 if there is none.
    constexpr Field last(uint32_t number, WireType type) const;

    constexpr bool has(uint32_t number, WireType type) const { return last(number, type).number != 0; }
    constexpr std::string_view text(uint32_t number) const { return last(number, WireType::Length).bytes(); }

    constexpr int64_t integer(uint32_t number) const {
        return static_cast<int64_t>(last(number, WireType::Varint).value);
    }

    constexpr float real(uint32_t number) const {
        return std::bit_cast<float>(static_cast<uint32_t>(last(number, WireType::Fixed32).value));
    }

    /// A singular sub-message. `number` is below 64.
    constexpr Message child(uint32_t number) const;

private:
    static constexpr int max_depth = 10;
    static constexpr int bits_per_level = 6;

    const char* begin_ = nullptr;
    size_t size_ = 0;
    uint64_t path_ = 0;
    int depth_ = 0;
    bool present_ = false;
};

/// Reads the fields of every piece in order.
class Message::Fields {
public:
    constexpr Fields() = default;
    constexpr explicit Fields(const Message& message)
        : reader_(message.begin_, message.begin_ + message.size_), path_(message.path_), depth_(message.depth_) {}

    ONNXLITE_NOINLINE constexpr bool next(Field& field) {
        return depth_ == 0 ? reader_.next(field) : next_in_pieces(field);
    }

    ONNXLITE_NOINLINE static constexpr Field last_of(const Message& message, uint32_t number, WireType type) {
        Fields fields(message);
        Field found;
        for (Field field; fields.next(field);) {
            if (field.number == number && field.type == type) {
                found = field;
            }
        }
        return found;
    }

private:
    constexpr bool next_in_pieces(Field& field) {
        while (true) {
            if (!reader_.next(field)) {
                if (level_ == 0) {
                    return false;
                }
                reader_ = Reader(reader_.end(), outer_ends_[--level_]);
            } else if (level_ == depth_) {
                return true;
            } else if (field.is((path_ >> (bits_per_level * level_)) & 63, WireType::Length)) {
                outer_ends_[level_++] = reader_.end();
                reader_ = Reader(field.bytes());
            }
        }
    }

    Reader reader_;
    uint64_t path_ = 0;
    int depth_ = 0;
    int level_ = 0;
    const char* outer_ends_[max_depth] = {};
};

constexpr Field Message::last(uint32_t number, WireType type) const {
    return Fields::last_of(*this, number, type);
}

constexpr Message Message::child(uint32_t number) const {
    Fields fields(*this);
    Message found;
    for (Field field; fields.next(field);) {
        if (!field.is(number, WireType::Length)) {
            continue;
        }
        if (found.present_ && depth_ < max_depth) {
            found = *this;
            found.path_ |= uint64_t{number} << (bits_per_level * found.depth_++);
            break;
        }
        found = Message(field.bytes());
    }
    return found;
}

}  // namespace onnxlite::detail
