// Reads a value that is stored by itself: a TensorProto, SequenceProto, OptionalProto or MapProto.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "onnxlite/model/load_stored.hpp"
#include "onnxlite/model/model.hpp"
#include "onnxlite/toolkit/io/elements.hpp"

namespace onnxlite::detail {
namespace proto {

// The field numbers of onnx-data.proto. SequenceProto and OptionalProto have the same.
// clang-format off
struct Container { enum : uint32_t { name = 1, elem_type = 2, tensors = 3, sparse_tensors = 4, sequences = 5, maps = 6,
                                     optionals = 7 }; };
struct Map { enum : uint32_t { name = 1, key_type = 2, keys = 3, string_keys = 4, values = 5 }; };
// clang-format on

}  // namespace proto

ONNXLITE_LAZY Result<Tensor> read_pb_value(std::string_view bytes, DataType kind, int depth);

ONNXLITE_LAZY Result<Tensor> container_of(DataType kind, const std::vector<Tensor>& items) {
    const std::vector<TensorView> views(items.begin(), items.end());
    return Tensor::copy_of({kind, views.data(), {views.size()}});
}

ONNXLITE_LAZY Result<Tensor> read_pb_items(std::string_view bytes, DataType kind, int depth) {
    std::vector<Tensor> items;
    uint32_t item_field = 0;
    Reader reader(bytes);
    for (Field field; reader.next(field);) {
        if (field.type != WireType::Length || field.number < proto::Container::tensors) {
            continue;
        }
        if (field.number == proto::Container::sparse_tensors || field.number > proto::Container::optionals) {
            return Error(ErrorCode::Malformed, "it is not a ", kind, " of dense values");
        }
        const DataType item_kind = field.number == proto::Container::sequences   ? DataType::Sequence
                                   : field.number == proto::Container::maps      ? DataType::Map
                                   : field.number == proto::Container::optionals ? DataType::Optional
                                                                                 : DataType::Undefined;
        if (!items.empty() && field.number != item_field) {
            return Error(ErrorCode::Malformed, "its items are not all of one kind");
        }
        item_field = field.number;
        Result<Tensor> item = read_pb_value(field.bytes(), item_kind, depth + 1);
        if (!item) {
            return item;
        }
        items.push_back(std::move(item).value());
    }
    if (kind == DataType::Optional && items.size() > 1) {
        return Error(ErrorCode::Malformed, "an optional holds ", items.size(), " values");
    }
    return container_of(kind, items);
}

/// A file has a tensor for each value of a map, and memory has one for all.
ONNXLITE_LAZY Result<Tensor> join_map_values(std::span<const TensorView> items) {
    const DataType type = items.empty() ? DataType::Float : items[0].type();
    std::string elements;
    for (const TensorView& item : items) {
        if (item.type() != type || item.size() != 1 || is_container(type)) {
            return Error(ErrorCode::Unsupported, "the values of a map must be single elements of one type");
        }
        elements += bytes_of(item);
    }
    return Tensor::copy_of({type, elements.data(), {items.size()}});
}

ONNXLITE_LAZY Result<Tensor> read_pb_map(const Message& message, int depth) {
    std::vector<int64_t> numbers;
    std::vector<std::string_view> strings;
    for (const int64_t key : Repeated<int64_t>(message, proto::Map::keys)) {
        numbers.push_back(key);
    }
    for (const std::string_view key : Repeated<std::string_view>(message, proto::Map::string_keys)) {
        strings.push_back(key);
    }
    const bool by_string = type_from_number(message.integer(proto::Map::key_type)) == DataType::String;
    const TensorView keys = by_string ? TensorView(strings, {strings.size()}) : TensorView(numbers, {numbers.size()});
    const Result<Tensor> items = read_pb_value(message.text(proto::Map::values), DataType::Sequence, depth + 1);
    const Result<Tensor> values = items ? join_map_values(items->as<TensorView>()) : items;
    if (!values) {
        return values.error();
    }
    if (values->size() != keys.size()) {
        return Error(ErrorCode::Malformed, "a map has ", keys.size(), " keys and ", values->size(), " values");
    }
    const TensorView both[] = {keys, values->view()};
    return Tensor::copy_of({DataType::Map, both, {2}});
}

/// Bytes added among the elements push the last ones out, where they may pass for further fields. So after the
/// elements only what a writer may put there is accepted: metadata, or a known field that has not come yet.
ONNXLITE_LAZY bool has_stray_bytes_after_elements(std::string_view tensor) {
    using Fields = proto::Tensor;
    constexpr uint32_t metadata_props = 16;
    std::array<bool, metadata_props + 1> has_come{};
    uint32_t elements = 0;
    Reader reader(tensor);
    for (Field field; reader.next(field);) {
        const uint32_t number = field.number <= metadata_props ? field.number : 0;
        const bool is_length = field.type == WireType::Length;
        if (elements == 0) {
            const bool holds_elements = number >= Fields::float_data && number <= Fields::uint64_data &&
                                        number != Fields::name && is_length && !field.bytes().empty();
            elements = holds_elements ? number : 0;
            has_come[number] = true;
            continue;
        }
        const bool is_text = number == Fields::name || number == Fields::doc_string;
        const bool is_number = number == Fields::data_type || number == Fields::data_location;
        const bool repeats = number == metadata_props || number == Fields::external_data ||
                             (number == elements && number != Fields::raw_data);
        const bool is_new =
            number == Fields::dims || (is_length ? is_text : is_number && field.type == WireType::Varint);
        if (!(repeats && is_length) && (!is_new || has_come[number])) {
            return true;
        }
        has_come[number] = number != Fields::dims;
    }
    return false;
}

ONNXLITE_LAZY Result<Tensor> read_pb_value(std::string_view bytes, DataType kind, int depth) {
    constexpr int max_depth = 16;
    if (depth > max_depth) {
        return Error(ErrorCode::LimitExceeded, "containers are nested more than ", max_depth, " deep");
    }
    Error error;
    if (!WireValidator(bytes, error).check(is_container(kind) ? MessageKind::Flat : MessageKind::Tensor)) {
        return error;
    }
    if (!is_container(kind) && has_stray_bytes_after_elements(bytes)) {
        return Error(ErrorCode::Malformed, "stray bytes follow its elements; was it copied as text?");
    }
    if (!is_container(kind)) {
        return load_stored(StoredTensorView(Message(bytes)), {});
    }
    return kind == DataType::Map ? read_pb_map(Message(bytes), depth) : read_pb_items(bytes, kind, depth);
}

}  // namespace onnxlite::detail
