// A copy of a model without its weights: all that an executor keeps looking at, in memory that no file can change.
#pragma once

#include <string>

#include "onnxlite/model/stored_elements.hpp"
#include "onnxlite/model/validate.hpp"
#include "onnxlite/wire/patch.hpp"

namespace onnxlite::detail {

/// Where a skeleton says that its weights are: in the model's own file. No path has a null character.
inline constexpr std::string_view own_file_location{"\0model", 6};

ONNXLITE_LAZY void add_external_entry(MessagePatch& tensor, std::string_view key, std::string_view value) {
    tensor.add_message(proto::Tensor::external_data, {}, [&](MessagePatch& entry) {
        entry.add_text(proto::Entry::key, key);
        entry.add_text(proto::Entry::value, value);
    });
}

/// Each large tensor that lies in the file as raw bytes becomes external data in `own_file_location`.
ONNXLITE_LAZY
class SkeletonWriter {
public:
    ONNXLITE_COLD static std::string skeleton_of(std::string_view model) {
        SkeletonWriter writer(model);
        writer.copy(model, MessageKind::Model, 0);
        return writer.out_.joined();
    }

private:
    static constexpr size_t large_bytes = 4096;

    explicit SkeletonWriter(std::string_view file) : file_(file) {}

    /// The depth is bounded anew, in case the file is written to after it was validated.
    ONNXLITE_COLD void copy(std::string_view message, MessageKind kind, int depth) {
        const char* copied = message.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
        Reader reader(message);
        Field field;
        for (const char* start = copied; reader.next(field); start = reader.position()) {
            const NestedField* nested = field.value >= large_bytes ? nested_field_index.find(kind, field) : nullptr;
            if (nested == nullptr || !may_hold_weights(*nested, message) || depth == WireValidator::max_depth) {
                continue;
            }
            out_.borrow({copied, static_cast<size_t>(start - copied)});
            out_.write([&](Writer& out) { out.tag(field.number, WireType::Length); });
            const size_t length = out_.begin_length();
            if (nested->kind == MessageKind::Tensor) {
                copy_tensor(field.bytes());
            } else {
                copy(field.bytes(), nested->kind, depth + 1);
            }
            out_.end_length(length);
            copied = reader.position();
        }
        out_.borrow({copied, static_cast<size_t>(reader.end() - copied)});
    }

    /// A tensor that arrives in several pieces is copied as it is, since a later piece may replace the elements.
    static bool may_hold_weights(const NestedField& field, std::string_view parent) {
        if (field.parent == MessageKind::Attribute && field.number == proto::Attribute::t) {
            return Repeated<std::string_view>(Message(parent), field.number).size() == 1;
        }
        return field.kind <= MessageKind::Function && field.kind != MessageKind::SparseTensor;
    }

    ONNXLITE_COLD void copy_tensor(std::string_view message) {
        using Proto = proto::Tensor;
        const StoredTensorView tensor{Message(message)};
        StoredElements elements;
        Error error;
        if (tensor.is_external() || !elements.open(tensor, {}, error) || elements.raw().empty()) {
            out_.borrow(message);
            return;
        }
        MessagePatch out(out_, message);
        for (const uint32_t number : {Proto::float_data, Proto::raw_data, Proto::double_data, Proto::external_data}) {
            out.drop(number);
        }
        out.finish();
        add_external_entry(out, "location", own_file_location);
        add_external_entry(out, "offset", std::to_string(elements.raw().data() - file_.data()));
        out.add_integer(Proto::data_location, 1);
    }

    std::string_view file_;
    Rope out_;
};

/// Appends where each node within `message` begins in `model`, in ascending order. A model and its skeleton have the
/// same nodes, so their lists match item for item.
ONNXLITE_LAZY ONNXLITE_COLD void list_node_offsets(std::string_view model, std::string_view message, MessageKind kind,
                                                   Vector<int64_t>& offsets, int depth = 0) {
    Reader reader(message);
    for (Field field; depth < WireValidator::max_depth && reader.next(field);) {
        const NestedField* nested = nested_field_index.find(kind, field);
        if (nested == nullptr || nested->kind == MessageKind::Tensor) {
            continue;
        }
        if (nested->kind == MessageKind::Node) {
            offsets.push_back(field.bytes().data() - model.data());
        }
        list_node_offsets(model, field.bytes(), nested->kind, offsets, depth + 1);
    }
}

}  // namespace onnxlite::detail
