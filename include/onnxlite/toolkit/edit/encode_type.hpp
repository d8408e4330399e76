// Writes the declared type of a value over the one that the file had, so that denotations and map keys stay.
#pragma once

#include "onnxlite/toolkit/edit/decode.hpp"
#include "onnxlite/wire/patch.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY bool have_same_type(const edit::ValueInfo& a, const edit::ValueInfo& b) {
    return a.type == b.type && a.items == b.items && a.has_shape == b.has_shape && a.shape == b.shape;
}

ONNXLITE_LAZY void encode_dimension(MessagePatch& out, const edit::Dimension& dimension) {
    if (dimension == dimension_from(DimensionView(out.source()))) {
        return;
    }
    out.drop(proto::Dimension::dim_value, WireType::Varint);
    out.drop(proto::Dimension::dim_param);
    if (dimension.size >= 0) {
        out.add_integer(proto::Dimension::dim_value, dimension.size);
    } else if (!dimension.symbol.empty()) {
        out.add_text(proto::Dimension::dim_param, dimension.symbol);
    }
}

ONNXLITE_LAZY void encode_shape(MessagePatch& out, const std::vector<edit::Dimension>& shape) {
    const Repeated<std::string_view> old(out.source(), proto::TensorShape::dim);
    const bool has_same_rank = old.size() == shape.size();
    auto next_old = old.begin();
    out.drop(proto::TensorShape::dim);
    for (const edit::Dimension& dimension : shape) {
        out.add_message(proto::TensorShape::dim, has_same_rank ? *next_old++ : std::string_view(),
                        [&](MessagePatch& inner) { encode_dimension(inner, dimension); });
    }
}

ONNXLITE_LAZY void encode_tensor_type(MessagePatch& out, DataType type, const edit::ValueInfo& info) {
    if (type != DataType::Undefined) {
        out.set_integer(proto::TensorType::elem_type, static_cast<int64_t>(type));
    }
    out.drop(proto::TensorType::shape);
    if (info.has_shape || !info.shape.empty()) {
        out.add_message(proto::TensorType::shape, out.source().text(proto::TensorType::shape),
                        [&](MessagePatch& inner) { encode_shape(inner, info.shape); });
    }
}

ONNXLITE_LAZY uint32_t type_field_for(DataType type, const TypeView& old) {
    switch (type) {
        case DataType::Sequence:
            return proto::Type::sequence_type;
        case DataType::Optional:
            return proto::Type::optional_type;
        case DataType::Map:
            return proto::Type::map_type;
        default:
            return old.is_sparse() ? proto::Type::sparse_tensor_type : proto::Type::tensor_type;
    }
}

/// `level` counts the containers around this part of the type.
ONNXLITE_LAZY void encode_type(MessagePatch& out, const edit::ValueInfo& info, size_t level = 0) {
    const DataType type = level == 0 ? info.type : info.items[level - 1];
    const uint32_t chosen = type_field_for(type, TypeView(out.source()));
    for (const uint32_t choice : {proto::Type::tensor_type, proto::Type::sequence_type, proto::Type::map_type,
                                  proto::Type::sparse_tensor_type, proto::Type::optional_type}) {
        out.drop(choice);
    }
    out.add_message(chosen, out.source().text(chosen), [&](MessagePatch& inner) {
        if (!is_container(type)) {
            encode_tensor_type(inner, type, info);
        } else if (level < info.items.size()) {
            const uint32_t item =
                type == DataType::Map ? uint32_t{proto::MapType::value_type} : proto::ContainerType::elem_type;
            inner.drop(item);
            inner.add_message(item, inner.source().text(item),
                              [&](MessagePatch& held) { encode_type(held, info, level + 1); });
        }
    });
}

ONNXLITE_LAZY void encode_value_info(MessagePatch& out, const edit::ValueInfo& info) {
    out.set_text(proto::ValueInfo::name, info.name);
    edit::ValueInfo old;
    read_declared_type(ValueInfoView(out.source()).type(), old);
    if (!have_same_type(info, old)) {
        out.drop(proto::ValueInfo::type);
        out.add_message(proto::ValueInfo::type, out.source().text(proto::ValueInfo::type),
                        [&](MessagePatch& inner) { encode_type(inner, info); });
    }
}

}  // namespace onnxlite::detail
