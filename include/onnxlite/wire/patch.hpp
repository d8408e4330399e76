// Writes a changed copy of a message as a list of pieces, most of which point into the original.
#pragma once

#include <string>

#include "onnxlite/wire/message.hpp"
#include "onnxlite/wire/writer.hpp"

namespace onnxlite::detail {

/// Bytes in order: borrowed ones, and those of a buffer of its own.
class Rope {
public:
    uint64_t size() const { return size_; }

    /// The bytes must outlive the rope.
    void borrow(std::string_view bytes) {
        if (!bytes.empty()) {
            append({bytes.data(), 0, bytes.size()});
        }
    }

    /// `write(Writer&)` gives the bytes.
    void write(const auto& write) { append(own(write)); }

    /// Keeps a place for the length of all that follows until `end_length`.
    size_t begin_length() {
        pieces_.push_back({nullptr, size_, 0});
        return pieces_.size() - 1;
    }

    void end_length(size_t place) {
        const uint64_t length = size_ - pieces_[place].offset;
        pieces_[place] = own([&](Writer& out) { out.varint(length); });
        size_ += pieces_[place].size;
    }

    /// Valid until the rope changes.
    Vector<std::string_view> pieces() const {
        Vector<std::string_view> views;
        views.reserve(pieces_.size());
        for (const Piece& piece : pieces_) {
            views.push_back({(piece.base != nullptr ? piece.base : buffer_.bytes().data()) + piece.offset, piece.size});
        }
        return views;
    }

    std::string joined() const {
        std::string bytes;
        bytes.reserve(static_cast<size_t>(size_));
        for (const std::string_view piece : pieces()) {
            bytes += piece;
        }
        return bytes;
    }

private:
    struct Piece {
        const char* base;  ///< Null for the buffer.
        uint64_t offset;
        size_t size;
    };

    Piece own(const auto& write) {
        const size_t start = buffer_.bytes().size();
        write(buffer_);
        return {nullptr, start, buffer_.bytes().size() - start};
    }

    void append(const Piece& piece) {
        size_ += piece.size;
        const bool both_are_own = piece.base == nullptr && !pieces_.empty() && pieces_.back().base == nullptr;
        if (both_are_own && pieces_.back().size > 0 && pieces_.back().offset + pieces_.back().size == piece.offset) {
            pieces_.back().size += piece.size;
        } else {
            pieces_.push_back(piece);
        }
    }

    Writer buffer_;
    Vector<Piece> pieces_;
    uint64_t size_ = 0;
};

/// Copies the fields of `source`, apart from those that are set anew. Set them in the order of their numbers, which
/// are below 32, and then call `finish`.
class MessagePatch {
public:
    MessagePatch(Rope& out, std::string_view source) : out_(out), source_(source), rest_(source) {}

    const Message& source() const { return source_; }

    /// Leaves out all that has not been copied yet.
    void forget_source() {
        source_ = Message();
        rest_ = Reader();
    }

    /// Leaves out the field's old values. With another wire type it is an unknown field, and stays.
    void drop(uint32_t number, WireType type = WireType::Length) {
        dropped_[static_cast<int>(type)] |= uint32_t{1} << number;
        copy_through(number);
    }

    /// Drops a field of numbers, packed or not.
    void drop_numbers(uint32_t number, WireType type) {
        dropped_[static_cast<int>(type)] |= uint32_t{1} << number;
        drop(number);
    }

    // A value that equals the old one is left as it is, so an absent zero stays absent.
    void set_text(uint32_t number, std::string_view text) {
        if (text != source_.text(number)) {
            drop(number);
            add_text(number, text);
        }
    }

    void set_integer(uint32_t number, int64_t value) {
        if (value != source_.integer(number)) {
            drop(number, WireType::Varint);
            add_integer(number, value);
        }
    }

    void add_integer(uint32_t number, int64_t value) {
        out_.write([&](Writer& out) { out.integer(number, value); });
    }

    void add_real(uint32_t number, float value) {
        out_.write([&](Writer& out) { out.real(number, value); });
    }

    void add_text(uint32_t number, std::string_view text) {
        out_.write([&](Writer& out) { out.text(number, text); });
    }

    void add_borrowed(uint32_t number, std::string_view bytes) {
        out_.write([&](Writer& out) { out.tag(number, WireType::Length).varint(bytes.size()); });
        out_.borrow(bytes);
    }

    /// Adds a sub-message: `source`, with the changes that `change(MessagePatch&)` makes.
    void add_message(uint32_t number, std::string_view source, const auto& change) {
        out_.write([&](Writer& out) { out.tag(number, WireType::Length); });
        const size_t length = out_.begin_length();
        MessagePatch inner(out_, source);
        change(inner);
        inner.finish();
        out_.end_length(length);
    }

    void finish() { copy_through(UINT32_MAX); }

private:
    void copy_through(uint32_t last_number) {
        Reader reader = rest_;
        for (Field field; reader.next(field) && field.number <= last_number; rest_ = reader) {
            if (field.number >= 32 || (dropped_[static_cast<int>(field.type)] >> field.number & 1) == 0) {
                out_.borrow({rest_.position(), static_cast<size_t>(reader.position() - rest_.position())});
            }
        }
    }

    Rope& out_;
    Message source_;
    Reader rest_;
    uint32_t dropped_[6] = {};  // For each wire type, a bit for each field number.
};

}  // namespace onnxlite::detail
