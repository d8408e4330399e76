// Views of the types that a graph declares for its values.
#pragma once

#include <optional>

#include "onnxlite/core/data_type.hpp"
#include "onnxlite/model/fields.hpp"
#include "onnxlite/wire/repeated.hpp"

namespace onnxlite {
namespace detail {

/// A view borrows the model's bytes and decodes a field each time it is asked for.
class MessageView {
public:
    constexpr MessageView() = default;
    constexpr explicit MessageView(const Message& message) : message_(message) {}

    /// False for a sub-message that the file leaves out; its fields then read as zero or empty.
    constexpr bool is_present() const { return message_.is_present(); }

    friend constexpr const Message& message_of(const MessageView& view) { return view.message_; }

protected:
    Message message_;
};

}  // namespace detail

/// A number, a name such as "batch", or neither.
class DimensionView : public detail::MessageView {
    using Proto = detail::proto::Dimension;

public:
    using MessageView::MessageView;

    /// Some exporters write -1 for a free dimension, which reads as no value.
    ONNXLITE_COLD constexpr std::optional<int64_t> value() const {
        const detail::Field field = choice();
        const auto size = static_cast<int64_t>(field.value);
        return field.number == Proto::dim_value && size >= 0 ? std::optional(size) : std::nullopt;
    }

    constexpr std::string_view symbol() const {
        const detail::Field field = choice();
        return field.number == Proto::dim_param ? field.bytes() : std::string_view();
    }

private:
    constexpr detail::Field choice() const {
        detail::Message::Fields fields(message_);
        detail::Field chosen;
        for (detail::Field field; fields.next(field);) {
            if (field.is(Proto::dim_value, detail::WireType::Varint) ||
                field.is(Proto::dim_param, detail::WireType::Length)) {
                chosen = field;
            }
        }
        return chosen;
    }
};

class TypeView : public detail::MessageView {
    using Proto = detail::proto::Type;

public:
    constexpr TypeView() = default;

    ONNXLITE_COLD constexpr explicit TypeView(const detail::Message& message) : MessageView(message) {
        detail::Message::Fields fields(message);
        for (detail::Field field; fields.next(field);) {
            const bool is_choice = field.number == Proto::tensor_type || field.number == Proto::sequence_type ||
                                   field.number == Proto::map_type || field.number == Proto::sparse_tensor_type ||
                                   field.number == Proto::optional_type;
            choice_ = is_choice && field.type == detail::WireType::Length ? field.number : choice_;
        }
    }

    /// A tensor's element type, or Sequence, Optional or Map.
    ONNXLITE_COLD constexpr DataType data_type() const {
        switch (choice_) {
            case Proto::sequence_type:
                return DataType::Sequence;
            case Proto::optional_type:
                return DataType::Optional;
            case Proto::map_type:
                return DataType::Map;
            default:
                return detail::type_from_number(chosen().integer(detail::proto::TensorType::elem_type));
        }
    }

    constexpr bool is_sparse() const { return choice_ == Proto::sparse_tensor_type; }

    /// Without a shape, a tensor may have any rank.
    constexpr bool has_shape() const { return shape_message().is_present(); }

    constexpr detail::Repeated<DimensionView> shape() const {
        return {shape_message(), detail::proto::TensorShape::dim};
    }

    /// What a sequence or an optional holds, or the values of a map.
    ONNXLITE_COLD constexpr TypeView item_type() const {
        if (choice_ == Proto::map_type) {
            return TypeView(chosen().child(detail::proto::MapType::value_type));
        }
        return TypeView(chosen().child(detail::proto::ContainerType::elem_type));
    }

    constexpr DataType key_type() const {
        const int64_t number = choice_ == Proto::map_type ? chosen().integer(detail::proto::MapType::key_type) : 0;
        return detail::type_from_number(number);
    }

private:
    constexpr detail::Message chosen() const { return message_.child(choice_); }

    ONNXLITE_COLD constexpr detail::Message shape_message() const {
        const bool is_tensor = choice_ == Proto::tensor_type || is_sparse();
        return is_tensor ? chosen().child(detail::proto::TensorType::shape) : detail::Message();
    }

    uint32_t choice_ = 0;
};

class ValueInfoView : public detail::MessageView {
    using Proto = detail::proto::ValueInfo;

public:
    using MessageView::MessageView;

    constexpr std::string_view name() const { return message_.text(Proto::name); }
    constexpr TypeView type() const { return TypeView(message_.child(Proto::type)); }
    constexpr std::string_view doc_string() const { return message_.text(Proto::doc_string); }
};

/// One key and value of metadata.
class EntryView : public detail::MessageView {
public:
    using MessageView::MessageView;

    constexpr std::string_view key() const { return message_.text(detail::proto::Entry::key); }
    constexpr std::string_view value() const { return message_.text(detail::proto::Entry::value); }
};

}  // namespace onnxlite
