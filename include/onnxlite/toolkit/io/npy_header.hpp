// The header of numpy's .npy format: a Python dictionary that gives the type, the axis order and the shape.
#pragma once

#include <algorithm>
#include <string>

#include "onnxlite/core/result.hpp"
#include "onnxlite/core/tensor_view.hpp"
#include "onnxlite/wire/reader.hpp"

namespace onnxlite::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyType {
    std::string_view code;
    DataType type;
};

inline constexpr NpyType npy_types[] = {
    {"b1", DataType::Bool},      {"i1", DataType::Int8},        {"i2", DataType::Int16},  {"i4", DataType::Int32},
    {"i8", DataType::Int64},     {"u1", DataType::UInt8},       {"u2", DataType::UInt16}, {"u4", DataType::UInt32},
    {"u8", DataType::UInt64},    {"f2", DataType::Float16},     {"f4", DataType::Float},  {"f8", DataType::Double},
    {"c8", DataType::Complex64}, {"c16", DataType::Complex128},
};

struct NpyHeader {
    DataType type = DataType::Undefined;
    size_t item_size = 0;
    size_t word_size = 0;  ///< The unit of byte order: a number, half a complex one, or a character.
    bool big_endian = false;
    bool column_major = false;
    Shape shape;
    std::string_view data;
};

/// Takes the digits at the start of `text`. A number too large for any size gives -1.
ONNXLITE_LAZY int64_t take_npy_number(std::string_view& text) {
    const size_t length = std::min(text.find_first_not_of("0123456789"), text.size());
    int64_t number = length == 0 || length > 15 ? -1 : 0;
    for (const char digit : text.substr(0, number < 0 ? 0 : length)) {
        number = number * 10 + (digit - '0');
    }
    text.remove_prefix(length);
    return number;
}

ONNXLITE_LAZY std::string_view skip_any_of(std::string_view text, std::string_view characters) {
    return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

/// The dictionary from the start of the value of `key` on; empty if there is no such key.
ONNXLITE_LAZY std::string_view npy_value(std::string_view dictionary, std::string_view key) {
    const size_t colon = dictionary.find(':', dictionary.find(key));
    return colon == std::string_view::npos ? std::string_view() : skip_any_of(dictionary.substr(colon + 1), " ");
}

ONNXLITE_LAZY bool parse_npy_shape(std::string_view text, Shape& shape) {
    if (!text.starts_with('(')) {
        return false;
    }
    // Python 2 wrote "3L".
    for (text = skip_any_of(text.substr(1), " "); !text.starts_with(')'); text = skip_any_of(text, "L, ")) {
        const int64_t size = take_npy_number(text);
        if (size < 0) {
            return false;
        }
        shape.push_back(size);
    }
    return true;
}

/// `code` is as in "<f4", "|S10" or ">U3".
ONNXLITE_LAZY bool parse_npy_type(std::string_view code, NpyHeader& header) {
    header.big_endian = code.starts_with('>');
    code = skip_any_of(code, "<>|=");
    if (code.starts_with('S') || code.starts_with('U')) {
        header.type = DataType::String;
        header.word_size = code[0] == 'U' ? 4 : 1;
        code.remove_prefix(1);
        const int64_t length = take_npy_number(code);
        header.item_size = static_cast<size_t>(length) * header.word_size;
        return length > 0 && length < (1 << 28);
    }
    const NpyType* known =
        std::find_if(npy_types, std::end(npy_types), [&](const NpyType& one) { return one.code == code; });
    if (known == std::end(npy_types)) {
        return false;
    }
    header.type = known->type;
    header.item_size = element_size(header.type);
    header.word_size = header.item_size / (code[0] == 'c' ? 2 : 1);
    return true;
}

ONNXLITE_LAZY Result<NpyHeader> parse_npy_header(std::string_view file) {
    if (!file.starts_with(npy_magic)) {
        return Error(ErrorCode::Malformed, file.starts_with("PK") ? "it is an archive such as .npz, not one array"
                                                                  : "it is not in numpy's .npy format");
    }
    const size_t start = file.size() > 6 && file[6] == 1 ? 10 : 12;
    const auto length = static_cast<size_t>(file.size() < start ? 0 : load_little_endian(file.data() + 8, start - 8));
    if (file.size() < start || file.size() - start < length) {
        return Error(ErrorCode::Truncated, "it is truncated inside its header");
    }
    const std::string_view dictionary = file.substr(start, length);
    const std::string_view type = skip_any_of(npy_value(dictionary, "descr"), "'\"");
    const std::string_view order = npy_value(dictionary, "fortran_order");
    NpyHeader header;
    header.data = file.substr(start + length);
    header.column_major = order.starts_with("True");
    if (type.empty() || order.empty() || !parse_npy_shape(npy_value(dictionary, "shape"), header.shape) ||
        !header.shape.is_valid()) {
        return Error(ErrorCode::Malformed, "its header is not usable: ", Quoted{dictionary});
    }
    if (const std::string_view code = type.substr(0, type.find_first_of("'\"")); !parse_npy_type(code, header)) {
        return Error(ErrorCode::Unsupported, "its type ", Quoted{code},
                     " is none of ONNX's; objects, records and dates cannot be read");
    }
    if (header.data.size() / header.item_size < static_cast<uint64_t>(header.shape.count())) {
        return Error(ErrorCode::Truncated, "it is truncated: ", header.data.size(), " bytes of data are too few for ",
                     header.type, " ", header.shape);
    }
    // Nothing says where in the file the extra bytes are, so any element may be wrong.
    const std::string_view extra = header.data.substr(static_cast<size_t>(header.shape.count()) * header.item_size);
    if (extra.starts_with(npy_magic)) {
        return Error(ErrorCode::Malformed,
                     "it holds several arrays, one after another; save each to a file of its own");
    }
    if (!extra.empty() || dictionary.ends_with('\r')) {
        return Error(ErrorCode::Malformed, "it has ", extra.size(), " byte(s) more than ", header.type, " ",
                     header.shape, " takes, or its line ends were changed; was it copied as text?");
    }
    return header;
}

/// Everything that comes before the data, in version 1 of the format.
ONNXLITE_LAZY std::string make_npy_header(std::string_view code, const Shape& shape) {
    constexpr size_t preamble = 10;
    constexpr size_t alignment = 64;
    std::string dictionary = "{'descr': '<" + std::string(code) + "', 'fortran_order': False, 'shape': (";
    for (const int64_t size : shape) {
        dictionary += std::to_string(size) + ", ";
    }
    dictionary += "), }";
    dictionary.resize(round_up(preamble + dictionary.size() + 1, alignment) - preamble, ' ');
    dictionary.back() = '\n';
    const char version_and_length[] = {1, 0, static_cast<char>(dictionary.size()),
                                       static_cast<char>(dictionary.size() >> 8)};
    return std::string(npy_magic).append(version_and_length, sizeof version_and_length).append(dictionary);
}

}  // namespace onnxlite::detail
