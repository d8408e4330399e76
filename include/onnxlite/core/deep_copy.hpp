// Copies a value, with the characters of its strings and the items of its containers, into one block of memory.
#pragma once

#include <cstring>
#include <new>

#include "onnxlite/core/tensor_view.hpp"

namespace onnxlite::detail {

/// `memcpy` that also takes the null pointer of an empty tensor.
inline void copy_bytes(void* to, const void* from, std::integral auto count) {
    if (count > 0) {
        std::memcpy(to, from, static_cast<size_t>(count));
    }
}

/// The elements point to more memory.
constexpr bool has_indirect_elements(DataType type) {
    return type == DataType::String || is_container(type);
}

inline constexpr size_t deep_copy_alignment = 16;

ONNXLITE_NOINLINE inline size_t deep_size(const TensorView& value) {
    size_t size = value.size_bytes();
    if (value.type() == DataType::String) {
        for (const std::string_view text : value.as<std::string_view>()) {
            size += text.size();
        }
    }
    size = round_up(size, deep_copy_alignment);
    if (is_container(value.type())) {
        for (const TensorView& item : value.as<TensorView>()) {
            size += deep_size(item);
        }
    }
    return size;
}

/// `memory` has `deep_size(value)` bytes.
ONNXLITE_NOINLINE inline TensorView deep_copy(const TensorView& value, std::byte* memory) {
    copy_bytes(memory, value.data(), value.size_bytes());
    if (value.type() == DataType::String) {
        auto* characters = reinterpret_cast<char*>(memory + value.size_bytes());
        for (size_t i = 0; i < value.size(); ++i) {
            std::string_view& text = reinterpret_cast<std::string_view*>(memory)[i];
            copy_bytes(characters, text.data(), text.size());
            text = {characters, text.size()};
            characters += text.size();
        }
    } else if (is_container(value.type())) {
        std::byte* next = memory + round_up(value.size_bytes(), deep_copy_alignment);
        for (size_t i = 0; i < value.size(); ++i) {
            TensorView& item = reinterpret_cast<TensorView*>(memory)[i];
            item = deep_copy(item, next);
            next += deep_size(item);
        }
    }
    return {value.type(), memory, value.shape()};
}

}  // namespace onnxlite::detail
