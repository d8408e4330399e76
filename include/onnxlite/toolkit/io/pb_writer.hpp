// Writes a value as a TensorProto, SequenceProto, OptionalProto or MapProto.
#pragma once

#include <string>
#include <vector>

#include "onnxlite/toolkit/io/elements.hpp"
#include "onnxlite/toolkit/io/pb_reader.hpp"
#include "onnxlite/wire/writer.hpp"

namespace onnxlite::detail {

/// One stream of bits, which starts at the lowest of the first byte.
ONNXLITE_LAZY std::string pack_narrow_elements(std::string_view elements, size_t bits) {
    std::string packed(divide_up(elements.size() * bits, 8), '\0');
    for (size_t index = 0; index < elements.size(); ++index) {
        int rest = (elements[index] & ((1 << bits) - 1)) << (index * bits % 8);
        for (size_t at = index * bits / 8; rest != 0; ++at, rest >>= 8) {
            packed[at] = static_cast<char>(packed[at] | rest);
        }
    }
    return packed;
}

ONNXLITE_LAZY Writer write_tensor_proto(const TensorView& tensor, std::string_view name) {
    Writer out;
    for (const int64_t size : tensor.shape()) {
        out.integer(proto::Tensor::dims, size);
    }
    out.integer(proto::Tensor::data_type, static_cast<int64_t>(tensor.type()));
    if (!name.empty()) {
        out.text(proto::Tensor::name, name);
    }
    if (tensor.type() == DataType::String) {
        for (const std::string_view text : tensor.as<std::string_view>()) {
            out.text(proto::Tensor::string_data, text);
        }
    } else if (const size_t bits = facts_of(tensor.type()).stored_bits; bits < 8) {
        out.text(proto::Tensor::raw_data, pack_narrow_elements(bytes_of(tensor), bits));
    } else {
        out.text(proto::Tensor::raw_data, bytes_of(tensor));
    }
    return out;
}

ONNXLITE_LAZY Writer write_pb_value(const TensorView& value, std::string_view name);

ONNXLITE_LAZY void write_pb_items(Writer& out, std::span<const TensorView> items) {
    const DataType kind = items.empty() ? DataType::Undefined : items[0].type();
    const uint32_t field = kind == DataType::Sequence   ? proto::Container::sequences
                           : kind == DataType::Map      ? proto::Container::maps
                           : kind == DataType::Optional ? proto::Container::optionals
                                                        : proto::Container::tensors;
    // The kinds of item are numbered from 1, in the order of their fields.
    out.integer(proto::Container::elem_type, field - proto::Container::tensors + 1);
    for (const TensorView& item : items) {
        out.message(field, write_pb_value(item, {}));
    }
}

ONNXLITE_LAZY void write_pb_map(Writer& out, const TensorView& keys, const TensorView& values) {
    out.integer(proto::Map::key_type, static_cast<int64_t>(keys.type()));
    std::vector<TensorView> items;
    for (size_t index = 0; index < keys.size() && index < values.size(); ++index) {
        if (keys.type() == DataType::String) {
            out.text(proto::Map::string_keys, keys.as<std::string_view>()[index]);
        } else if (keys.type() == DataType::Int64) {
            out.integer(proto::Map::keys, keys.as<int64_t>()[index]);
        } else {
            out.integer(proto::Map::keys, static_cast<int64_t>(number_at(keys, index)));
        }
        items.emplace_back(values.type(), &bytes_of(values)[index * element_size(values.type())], Shape());
    }
    Writer sequence;
    write_pb_items(sequence, items);
    out.message(proto::Map::values, sequence);
}

ONNXLITE_LAZY Writer write_pb_value(const TensorView& value, std::string_view name) {
    if (!is_container(value.type())) {
        return write_tensor_proto(value, name);
    }
    Writer out;
    out.text(proto::Container::name, name);
    const std::span<const TensorView> items = value.as<TensorView>();
    if (value.type() == DataType::Map && items.size() == 2) {
        write_pb_map(out, items[0], items[1]);
    } else {
        write_pb_items(out, items);
    }
    return out;
}

}  // namespace onnxlite::detail
