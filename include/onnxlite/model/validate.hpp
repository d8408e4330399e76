// Checks the encoding of every message that the views can reach, so that they need not report faults.
// It steps over tensor data without reading it.
#pragma once

#include <limits>

#include "onnxlite/core/error.hpp"
#include "onnxlite/model/fields.hpp"
#include "onnxlite/wire/reader.hpp"

namespace onnxlite::detail {

enum class MessageKind : uint8_t {
    Model,
    Graph,
    Node,
    Attribute,
    Tensor,
    SparseTensor,
    Function,
    ValueInfo,
    Type,
    TensorType,
    ContainerType,
    MapType,
    TensorShape,
    Flat,     ///< A message with no messages in it.
    Varints,  ///< A packed run.
    Floats,   ///< A packed run.
    Data,     ///< Named in errors, never entered.
};

struct NestedField {
    MessageKind parent;
    uint32_t number;
    MessageKind kind;
    const char* name;
};

/// Sorted by parent.
inline constexpr NestedField nested_fields[] = {
    {MessageKind::Model, proto::Model::graph, MessageKind::Graph, "graph"},
    {MessageKind::Model, proto::Model::opset_import, MessageKind::Flat, "opset_import"},
    {MessageKind::Model, proto::Model::metadata_props, MessageKind::Flat, "metadata_props"},
    {MessageKind::Model, proto::Model::functions, MessageKind::Function, "functions"},
    {MessageKind::Graph, proto::Graph::node, MessageKind::Node, "node"},
    {MessageKind::Graph, proto::Graph::initializer, MessageKind::Tensor, "initializer"},
    {MessageKind::Graph, proto::Graph::input, MessageKind::ValueInfo, "input"},
    {MessageKind::Graph, proto::Graph::output, MessageKind::ValueInfo, "output"},
    {MessageKind::Graph, proto::Graph::value_info, MessageKind::ValueInfo, "value_info"},
    {MessageKind::Graph, proto::Graph::sparse_initializer, MessageKind::SparseTensor, "sparse_initializer"},
    {MessageKind::Graph, proto::Graph::metadata_props, MessageKind::Flat, "metadata_props"},
    {MessageKind::Node, proto::Node::attribute, MessageKind::Attribute, "attribute"},
    {MessageKind::Node, proto::Node::metadata_props, MessageKind::Flat, "metadata_props"},
    {MessageKind::Attribute, proto::Attribute::t, MessageKind::Tensor, "t"},
    {MessageKind::Attribute, proto::Attribute::g, MessageKind::Graph, "g"},
    {MessageKind::Attribute, proto::Attribute::floats, MessageKind::Floats, "floats"},
    {MessageKind::Attribute, proto::Attribute::ints, MessageKind::Varints, "ints"},
    {MessageKind::Attribute, proto::Attribute::tensors, MessageKind::Tensor, "tensors"},
    {MessageKind::Attribute, proto::Attribute::graphs, MessageKind::Graph, "graphs"},
    {MessageKind::Attribute, proto::Attribute::tp, MessageKind::Type, "tp"},
    {MessageKind::Attribute, proto::Attribute::type_protos, MessageKind::Type, "type_protos"},
    {MessageKind::Attribute, proto::Attribute::sparse_tensor, MessageKind::SparseTensor, "sparse_tensor"},
    {MessageKind::Attribute, proto::Attribute::sparse_tensors, MessageKind::SparseTensor, "sparse_tensors"},
    {MessageKind::Tensor, proto::Tensor::dims, MessageKind::Varints, "dims"},
    {MessageKind::Tensor, proto::Tensor::raw_data, MessageKind::Data, "raw_data"},
    {MessageKind::Tensor, proto::Tensor::float_data, MessageKind::Data, "float_data"},
    {MessageKind::Tensor, proto::Tensor::external_data, MessageKind::Flat, "external_data"},
    {MessageKind::SparseTensor, proto::SparseTensor::values, MessageKind::Tensor, "values"},
    {MessageKind::SparseTensor, proto::SparseTensor::indices, MessageKind::Tensor, "indices"},
    {MessageKind::SparseTensor, proto::SparseTensor::dims, MessageKind::Varints, "dims"},
    {MessageKind::Function, proto::Function::node, MessageKind::Node, "node"},
    {MessageKind::Function, proto::Function::opset_import, MessageKind::Flat, "opset_import"},
    {MessageKind::Function, proto::Function::attribute_proto, MessageKind::Attribute, "attribute_proto"},
    {MessageKind::Function, proto::Function::value_info, MessageKind::ValueInfo, "value_info"},
    {MessageKind::ValueInfo, proto::ValueInfo::type, MessageKind::Type, "type"},
    {MessageKind::Type, proto::Type::tensor_type, MessageKind::TensorType, "tensor_type"},
    {MessageKind::Type, proto::Type::sequence_type, MessageKind::ContainerType, "sequence_type"},
    {MessageKind::Type, proto::Type::map_type, MessageKind::MapType, "map_type"},
    {MessageKind::Type, proto::Type::sparse_tensor_type, MessageKind::TensorType, "sparse_tensor_type"},
    {MessageKind::Type, proto::Type::optional_type, MessageKind::ContainerType, "optional_type"},
    {MessageKind::TensorType, proto::TensorType::shape, MessageKind::TensorShape, "shape"},
    {MessageKind::ContainerType, proto::ContainerType::elem_type, MessageKind::Type, "elem_type"},
    {MessageKind::MapType, proto::MapType::value_type, MessageKind::Type, "value_type"},
    {MessageKind::TensorShape, proto::TensorShape::dim, MessageKind::Flat, "dim"},
};

/// For each message and field number, one more than its row in `nested_fields`, or 0.
struct NestedFieldIndex {
    static constexpr uint32_t numbers = 26;

    uint8_t rows[static_cast<size_t>(MessageKind::Data) + 1][numbers] = {};

    constexpr NestedFieldIndex() {
        uint8_t row = 0;
        for (const NestedField& field : nested_fields) {
            rows[static_cast<size_t>(field.parent)][field.number] = ++row;
        }
    }

    constexpr const NestedField* find(MessageKind parent, const Field& field) const {
        const bool may_nest = field.type == WireType::Length && field.number < numbers;
        const int row = may_nest ? rows[static_cast<size_t>(parent)][field.number] : 0;
        return row > 0 ? &nested_fields[row - 1] : nullptr;
    }
};

inline constexpr NestedFieldIndex nested_field_index;

class WireValidator {
public:
    static constexpr int max_depth = 220;  // A subgraph takes three levels.

    constexpr WireValidator(std::string_view file, Error& error) : file_(file), error_(error) {}

    constexpr bool check(MessageKind kind) { return check(file_, kind, 0); }

private:
    ONNXLITE_COLD constexpr bool check(std::string_view bytes, MessageKind kind, int depth) {
        if (kind >= MessageKind::Varints) {
            return check_packed(bytes, kind, depth);
        }
        if (depth == max_depth) {
            return fail(error_, ErrorCode::LimitExceeded, "messages are nested more than ", max_depth, " deep");
        }
        Reader reader(bytes);
        Field field;
        const char* start = reader.position();
        for (; reader.next(field); start = reader.position()) {
            if (const NestedField* nested = nested_field_index.find(kind, field)) {
                path_[depth] = nested->name;
                if (!check(field.bytes(), nested->kind, depth + 1)) {
                    return false;
                }
            }
        }
        const bool is_cut = depth == cut_depth_;
        if (reader.fault() == WireFault::Truncated && is_cut) {
            return follow_cut(field, kind, start, depth);
        }
        if (reader.fault() != WireFault::None) {
            return report(reader.fault(), field, start, depth);
        }
        return !is_cut || depth == 0 || report_truncation(depth);
    }

    constexpr bool check_packed(std::string_view bytes, MessageKind kind, int depth) {
        if (kind == MessageKind::Floats && bytes.size() % sizeof(float) != 0) {
            return report(WireFault::Truncated, {}, bytes.data(), depth);  // NOLINT(bugprone-suspicious-stringview-*)
        }
        Reader reader(kind == MessageKind::Varints ? bytes : std::string_view());
        for (uint64_t value = 0; !reader.at_end();) {
            if (!reader.read_value(WireType::Varint, value)) {
                return report(reader.fault(), {}, bytes.data(), depth);  // NOLINT(bugprone-suspicious-stringview-*)
            }
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool report(WireFault fault, const Field& field, const char* start, int depth) {
        constexpr const char* causes[] = {"",
                                          "a field's length runs past the end of its message",
                                          "a varint is longer than 10 bytes",
                                          "there is no wire type ",
                                          "a field number is out of range",
                                          "a group ends that never began"};
        fail(error_, ErrorCode::Malformed, "the encoding is broken at byte ", start - file_.data());
        append_path(depth);
        error_.append(": ");
        error_.append(causes[static_cast<int>(fault)]);
        if (fault == WireFault::BadWireType) {
            error_.append(static_cast<int>(field.type));
        }
        error_.append("; the file is damaged, so download it again or copy it in binary mode");
        return false;
    }

    /// Follows the fields that the end of the file cuts through, to name the innermost. What lies before the cut must
    /// be whole: otherwise a length was damaged, or bytes were lost on the way.
    ONNXLITE_COLD constexpr bool follow_cut(const Field& field, MessageKind kind, const char* start, int depth) {
        if (field.payload == nullptr) {
            return report_truncation(depth);
        }
        const std::string_view rest = file_.substr(static_cast<size_t>(field.payload - file_.data()));
        if (field.value - rest.size() > missing_inside_) {
            return report(WireFault::Truncated, field, start, depth);
        }
        missing_inside_ = field.value - rest.size();
        missing_ = depth == 0 ? missing_inside_ : missing_;
        const NestedField* nested = nested_field_index.find(kind, field);
        if (nested == nullptr) {
            return report_truncation(depth);
        }
        path_[depth] = nested->name;
        cut_depth_ = depth + 1;
        return nested->kind >= MessageKind::Varints ? report_truncation(depth + 1)
                                                    : check(rest, nested->kind, depth + 1);
    }

    constexpr bool report_truncation(int depth) {
        fail(error_, ErrorCode::Truncated, "the file is truncated: it ends at byte ", file_.size());
        append_path(depth);
        error_.append(", and lacks at least ");
        error_.append(missing_);
        error_.append(missing_ == 1 ? " byte" : " bytes");
        error_.append("; download or copy it again");
        return false;
    }

    constexpr void append_path(int depth) {
        for (int level = 0; level < depth; ++level) {
            error_.append(level == 0 ? ", in " : ".");
            error_.append(path_[level]);
        }
    }

    std::string_view file_;
    Error& error_;
    const char* path_[max_depth] = {};
    int cut_depth_ = 0;     // The message at this depth ends where the file does, and may claim more.
    uint64_t missing_ = 1;  // The bytes that the outermost such message lacks.
    uint64_t missing_inside_ = std::numeric_limits<uint64_t>::max();  // And the innermost so far.
};

}  // namespace onnxlite::detail
