// Views of the tensors that a file stores. None of them touches the elements.
#pragma once

#include "onnxlite/core/shape.hpp"
#include "onnxlite/model/type_views.hpp"

namespace onnxlite {

/// `load_tensor` reads the elements.
class StoredTensorView : public detail::MessageView {
    using Proto = detail::proto::Tensor;

public:
    using MessageView::MessageView;

    constexpr std::string_view name() const { return message_.text(Proto::name); }
    constexpr std::string_view doc_string() const { return message_.text(Proto::doc_string); }
    constexpr DataType data_type() const { return detail::type_from_number(message_.integer(Proto::data_type)); }
    constexpr Shape shape() const { return detail::Repeated<int64_t>(message_, Proto::dims); }

    /// Little-endian elements at any alignment; empty if they are stored in another way.
    constexpr std::string_view raw_data() const { return message_.text(Proto::raw_data); }

    constexpr bool is_external() const { return message_.integer(Proto::data_location) == 1; }

    /// The keys are "location", "offset", "length" and "checksum".
    constexpr detail::Repeated<EntryView> external_data() const { return {message_, Proto::external_data}; }
};

class SparseTensorView : public detail::MessageView {
    using Proto = detail::proto::SparseTensor;

public:
    using MessageView::MessageView;

    ONNXLITE_COLD constexpr std::string_view name() const { return values().name(); }
    constexpr Shape shape() const { return detail::Repeated<int64_t>(message_, Proto::dims); }
    ONNXLITE_COLD constexpr StoredTensorView values() const { return StoredTensorView(message_.child(Proto::values)); }
    ONNXLITE_COLD constexpr StoredTensorView indices() const {
        return StoredTensorView(message_.child(Proto::indices));
    }
};

}  // namespace onnxlite
