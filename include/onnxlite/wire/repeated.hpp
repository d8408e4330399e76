// A repeated field as a forward range: of numbers, packed or not, of strings, or of views of sub-messages.
#pragma once

#include <iterator>
#include <type_traits>

#include "onnxlite/wire/message.hpp"

namespace onnxlite::detail {

/// Reads the items of one repeated field as plain fields.
class ItemReader {
public:
    constexpr ItemReader() = default;
    constexpr ItemReader(const Message& message, uint32_t number, WireType type)
        : fields_(message), number_(number), type_(type) {}

    /// A packed run ends inside a value.
    constexpr bool is_damaged() const { return packed_.fault() != WireFault::None; }

    ONNXLITE_NOINLINE constexpr bool next(Field& item) {
        while (packed_.at_end()) {
            if (is_damaged() || !fields_.next(item)) {
                return false;
            }
            if (item.number != number_) {
                continue;
            }
            if (item.type == type_) {
                return true;
            }
            if (item.type == WireType::Length) {
                packed_ = Reader(item.bytes());
            }
        }
        return packed_.read_value(type_, item.value);
    }

private:
    Message::Fields fields_;
    Reader packed_;
    uint32_t number_ = 0;
    WireType type_ = WireType::Varint;
};

template <class T>
inline constexpr WireType wire_type_of = std::is_integral_v<T>      ? WireType::Varint
                                         : std::is_same_v<T, float> ? WireType::Fixed32
                                                                    : WireType::Length;

/// Nothing is indexed, so `size` and `[]` walk the message: prefer a loop.
template <class T>
class Repeated {
public:
    using value_type = T;

    class Iterator {
    public:
        using iterator_category = std::forward_iterator_tag;
        using value_type = T;
        using difference_type = std::ptrdiff_t;
        using pointer = void;
        using reference = T;

        constexpr Iterator() = default;
        constexpr Iterator(const Message& message, uint32_t number) : items_(message, number, wire_type_of<T>) {
            ++*this;
        }

        constexpr T operator*() const {
            if constexpr (std::is_integral_v<T>) {
                return static_cast<T>(item_.value);
            } else if constexpr (std::is_same_v<T, float>) {
                return std::bit_cast<float>(static_cast<uint32_t>(item_.value));
            } else if constexpr (std::is_same_v<T, std::string_view>) {
                return item_.bytes();
            } else {
                return T(Message(item_.bytes()));
            }
        }

        constexpr Iterator& operator++() {
            ordinal_ = items_.next(item_) ? ordinal_ + 1 : 0;
            return *this;
        }

        constexpr Iterator operator++(int) {
            Iterator before = *this;
            ++*this;
            return before;
        }

        constexpr bool operator==(const Iterator& other) const { return ordinal_ == other.ordinal_; }

    private:
        ItemReader items_;
        Field item_;
        size_t ordinal_ = 0;  // From 1; 0 is the end.
    };

    constexpr Repeated() = default;
    constexpr Repeated(const Message& message, uint32_t number) : message_(message), number_(number) {}

    constexpr Iterator begin() const { return {message_, number_}; }
    constexpr Iterator end() const { return {}; }
    constexpr bool empty() const { return begin() == end(); }

    constexpr size_t size() const {
        ItemReader items(message_, number_, wire_type_of<T>);
        size_t count = 0;
        for (Field item; items.next(item);) {
            ++count;
        }
        return count;
    }

    /// An empty item if `index` is past the end.
    constexpr T operator[](size_t index) const {
        for (const T item : *this) {
            if (index-- == 0) {
                return item;
            }
        }
        return T();
    }

private:
    Message message_;
    uint32_t number_ = 0;
};

}  // namespace onnxlite::detail
