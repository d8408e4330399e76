// A model as a tree of fields that can be changed freely. Unlike the library's graphs, it may be nonsense.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "onnxlite/model/validate.hpp"
#include "onnxlite/wire/writer.hpp"

namespace onnxlite::fuzz {

namespace proto = detail::proto;
using detail::MessageKind;
using detail::WireType;

/// One field: a number, bytes, or a message with fields of its own.
struct Tree {
    uint32_t number = 0;
    WireType type = WireType::Length;
    MessageKind kind = MessageKind::Data;
    uint64_t value = 0;
    std::string bytes = {};
    std::vector<Tree> fields = {};

    /// `encoded` has passed the validator.
    static Tree parse(std::string_view encoded, MessageKind kind, uint32_t number = 0) {
        Tree tree{.number = number, .kind = kind};
        detail::Reader reader(encoded);
        for (detail::Field field; reader.next(field);) {
            const detail::NestedField* nested = detail::nested_field_index.find(kind, field);
            if (nested != nullptr && nested->kind < MessageKind::Varints) {
                tree.fields.push_back(parse(field.bytes(), nested->kind, field.number));
            } else if (field.type == WireType::Length) {
                tree.add_text(field.number, field.bytes());
            } else if (field.type == WireType::Varint || field.type == WireType::Fixed32) {
                tree.fields.push_back({.number = field.number, .type = field.type, .value = field.value});
            }
        }
        return tree;
    }

    detail::Writer encode() const {
        detail::Writer out;
        for (const Tree& field : fields) {
            if (field.type == WireType::Varint) {
                out.integer(field.number, field.integer());
            } else if (field.type == WireType::Fixed32) {
                out.real(field.number, std::bit_cast<float>(static_cast<uint32_t>(field.value)));
            } else if (field.kind == MessageKind::Data) {
                out.text(field.number, field.bytes);
            } else {
                out.message(field.number, field.encode());
            }
        }
        return out;
    }

    int64_t integer() const { return static_cast<int64_t>(value); }

    std::vector<Tree*> all(uint32_t wanted) {
        std::vector<Tree*> found;
        for (Tree& field : fields) {
            if (field.number == wanted) {
                found.push_back(&field);
            }
        }
        return found;
    }

    /// The messages of one kind, at any depth.
    std::vector<Tree*> descendants(MessageKind wanted) {
        std::vector<Tree*> found;
        collect(wanted, found);
        return found;
    }

    std::string text(uint32_t wanted) const {
        const auto found = std::ranges::find(fields, wanted, &Tree::number);
        return found != fields.end() ? found->bytes : std::string();
    }

    std::vector<std::string> texts(uint32_t wanted) {
        std::vector<std::string> found;
        for (const Tree* field : all(wanted)) {
            found.push_back(field->bytes);
        }
        return found;
    }

    /// Adds the message if it is missing.
    Tree& child(uint32_t wanted, MessageKind wanted_kind) {
        const auto found = std::ranges::find(fields, wanted, &Tree::number);
        return found != fields.end() ? *found : add_message(wanted, wanted_kind);
    }

    Tree& add_message(uint32_t field, MessageKind field_kind) {
        return fields.emplace_back(Tree{.number = field, .kind = field_kind});
    }

    Tree& add(uint32_t field, Tree message) {
        message.number = field;
        fields.push_back(std::move(message));
        return *this;
    }

    Tree& add_text(uint32_t field, std::string_view text) { return add(field, {.bytes = std::string(text)}); }

    Tree& add_integer(uint32_t field, int64_t integer) {
        return add(field, {.type = WireType::Varint, .value = static_cast<uint64_t>(integer)});
    }

    Tree& add_real(uint32_t field, float real) {
        return add(field, {.type = WireType::Fixed32, .value = std::bit_cast<uint32_t>(real)});
    }

    Tree& erase_all(uint32_t wanted) {
        std::erase_if(fields, [&](const Tree& field) { return field.number == wanted; });
        return *this;
    }

    void erase(const Tree* field) { fields.erase(fields.begin() + (field - fields.data())); }
    Tree& set_text(uint32_t field, std::string_view text) { return erase_all(field).add_text(field, text); }

private:
    void collect(MessageKind wanted, std::vector<Tree*>& found) {
        for (Tree& field : fields) {
            if (field.kind == wanted) {
                found.push_back(&field);
            }
            field.collect(wanted, found);
        }
    }
};

}  // namespace onnxlite::fuzz
