// Tensors to and from the bytes of numpy's .npy format.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "onnxlite/core/tensor.hpp"
#include "onnxlite/toolkit/io/elements.hpp"
#include "onnxlite/toolkit/io/escape.hpp"
#include "onnxlite/toolkit/io/npy_header.hpp"

namespace onnxlite::detail {

/// Copies the items into row-major, little-endian order.
ONNXLITE_LAZY void reorder_npy_items(const NpyHeader& header, char* out) {
    const auto count = static_cast<size_t>(header.shape.count());
    const size_t bytes = count * header.item_size;
    copy_bytes(out, header.data.data(), bytes);
    const Shape strides = header.shape.strides();
    for (size_t from = 0; header.column_major && from < count; ++from) {
        auto rest = static_cast<int64_t>(from);
        int64_t to = 0;
        for (int axis = 0; axis < header.shape.rank(); ++axis) {
            to += rest % header.shape[axis] * strides[axis];
            rest /= header.shape[axis];
        }
        copy_bytes(out + static_cast<size_t>(to) * header.item_size, &header.data[from * header.item_size],
                   header.item_size);
    }
    for (size_t at = 0; header.big_endian && at < bytes; at += header.word_size) {
        std::reverse(out + at, out + at + header.word_size);
    }
    for (size_t at = 0; header.type == DataType::Bool && at < bytes; ++at) {
        out[at] = static_cast<char>(out[at] != 0);
    }
}

ONNXLITE_LAZY std::string utf8_from_utf32(std::string_view words) {
    std::string text;
    for (size_t at = 0; at < words.size(); at += 4) {
        const uint64_t code = load_little_endian(&words[at], 4);
        int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        text += static_cast<char>(following == 0 ? code : 0xff80U >> following | code >> (6 * following));
        while (following-- > 0) {
            text += static_cast<char>(0x80 | ((code >> (6 * following)) & 0x3f));
        }
    }
    return text;
}

/// numpy pads every string with zeros to one length.
ONNXLITE_LAZY Result<Tensor> parse_npy_strings(const NpyHeader& header) {
    std::string items(static_cast<size_t>(header.shape.count()) * header.item_size, '\0');
    reorder_npy_items(header, items.data());
    std::vector<std::string> strings;
    for (size_t at = 0; at < items.size(); at += header.item_size) {
        const std::string item = items.substr(at, header.item_size);
        std::string& text = strings.emplace_back(header.word_size == 4 ? utf8_from_utf32(item) : item);
        text.erase(text.find_last_not_of('\0') + 1);
    }
    const std::vector<std::string_view> views(strings.begin(), strings.end());
    return Tensor::copy_of({views, header.shape});
}

/// As Unicode, or as bytes if any string is not UTF-8.
ONNXLITE_LAZY std::string strings_to_npy(const TensorView& tensor) {
    bool is_text = true;
    std::vector<std::string> items;
    for (std::string_view text : tensor.as<std::string_view>()) {
        std::string& words = items.emplace_back();
        while (!text.empty()) {
            const CodePoint code = first_code_point(text);
            is_text = is_text && code.is_valid;
            words.append(reinterpret_cast<const char*>(&code.value), 4);
            text.remove_prefix(code.length);
        }
    }
    if (!is_text) {
        items.assign(tensor.as<std::string_view>().begin(), tensor.as<std::string_view>().end());
    }
    size_t width = 4;
    for (const std::string& item : items) {
        width = std::max(width, item.size());
    }
    std::string file =
        make_npy_header((is_text ? "U" : "S") + std::to_string(is_text ? width / 4 : width), tensor.shape());
    for (const std::string& item : items) {
        file.append(item).append(width - item.size(), '\0');
    }
    return file;
}

ONNXLITE_LAZY Result<std::string> encode_npy(const TensorView& tensor) {
    const DataType type = tensor.type();
    if (const Result<void> filled = check_filled(tensor); !filled) {
        return filled.error();
    }
    if (type == DataType::String) {
        return strings_to_npy(tensor);
    }
    const auto* known =
        std::find_if(npy_types, std::end(npy_types), [&](const NpyType& one) { return one.type == type; });
    if (known != std::end(npy_types) || is_integer(type)) {
        const std::string_view narrow = is_signed_integer(type) ? "i1" : "u1";
        std::string file = make_npy_header(known != std::end(npy_types) ? known->code : narrow, tensor.shape());
        file += bytes_of(tensor);
        return file;
    }
    if (!is_real(type)) {
        return Error(ErrorCode::Unsupported, "the .npy format cannot hold a value of type ", type, "; .pb can");
    }
    std::string file = make_npy_header("f4", tensor.shape());
    for (size_t index = 0; index < tensor.size(); ++index) {
        const auto number = static_cast<float>(number_at(tensor, index));
        file.append(reinterpret_cast<const char*>(&number), sizeof number);
    }
    return file;
}

}  // namespace onnxlite::detail
