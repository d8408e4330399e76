// Writes stored tensors, with their elements inside the model, in a data file, or not at all.
#pragma once

#include <map>

#include "onnxlite/model/skeleton.hpp"
#include "onnxlite/toolkit/edit/origin.hpp"
#include "onnxlite/wire/patch.hpp"

namespace onnxlite::detail {

struct TensorPlacement {
    enum class Mode : uint8_t {
        Unchanged,  ///< References to data files stay.
        Inside,
        Gathered,  ///< What was external, or is new and large, goes to `data_file`. What is out of reach stays.
        External,  ///< All that is large goes to `data_file`.
        Outline,   ///< For inference: what is large or out of reach is left out.
    };

    Mode mode = Mode::Inside;
    std::string data_file = {};
    int64_t large_bytes = 0;
};

ONNXLITE_LAZY
class TensorEncoder {
    using Mode = TensorPlacement::Mode;
    using Proto = proto::Tensor;

public:
    explicit TensorEncoder(TensorPlacement placement) : placement_(std::move(placement)) {}

    /// The first failure.
    const std::optional<Error>& error() const { return error_; }

    /// The bytes of the data file.
    const Rope& data() const { return data_; }

    void encode(MessagePatch& out, const edit::Initializer& tensor, bool may_leave) {
        if (tensor.stored.is_sparse) {
            encode_part(out, proto::SparseTensor::values, tensor);
            encode_part(out, proto::SparseTensor::indices, tensor);
        } else {
            encode_dense(out, tensor, may_leave);
        }
    }

private:
    /// Other runtimes do not look for the parts of a sparse tensor in data files.
    void encode_part(MessagePatch& out, uint32_t number, const edit::Initializer& sparse) {
        if (!out.source().has(number, WireType::Length)) {
            return;
        }
        const EditSource& whole = sparse.stored.source;
        edit::Initializer part;
        part.stored.source = {whole.origin->child(whole.bytes, number), whole.origin};
        part.name = number == proto::SparseTensor::values ? sparse.name : stored_view(part).name();
        out.drop(number);
        out.add_message(number, part.stored.source.bytes,
                        [&](MessagePatch& inner) { encode_dense(inner, part, false); });
    }

    void encode_dense(MessagePatch& out, const edit::Initializer& tensor, bool may_leave) {
        const bool is_new = is_in_memory(tensor);
        if (is_new) {
            encode_header(out, tensor);
        }
        const bool stays = placement_.mode == Mode::Gathered && is_out_of_reach(tensor);
        const bool was_external = lies_in_data_file(stored_view(tensor)) && !stays;
        const int64_t size = raw_size_of(tensor);
        const bool is_large = may_leave && size > 0 && size >= placement_.large_bytes;
        const bool is_loose = is_new || (was_external && placement_.mode != Mode::Unchanged);
        const bool is_gathered = is_new ? is_large : was_external && may_leave && size > 0;
        const bool leaves =
            placement_.mode == Mode::Gathered ? is_gathered : placement_.mode == Mode::External && is_large;
        const bool is_omitted = is_large && placement_.mode == Mode::Outline;
        if (!is_loose && !leaves && !is_omitted) {
            out.set_text(Proto::name, tensor.name);
            return;
        }
        drop_elements(out, tensor.name);
        if (!is_omitted && tensor.type() != DataType::String) {
            add_elements(out, tensor, leaves);
        }
    }

    void encode_header(MessagePatch& out, const edit::Initializer& tensor) {
        const Tensor& values = tensor.stored.values;
        if (values.type() == DataType::Undefined || is_container(values.type())) {
            fail(Error(ErrorCode::InvalidArgument, "the initializer ", Quoted{tensor.name}, " holds no tensor"));
        }
        for (const int64_t size : values.shape()) {
            out.add_integer(Proto::dims, size);
        }
        out.add_integer(Proto::data_type, static_cast<int64_t>(values.type()));
        for (size_t i = 0; values.type() == DataType::String && i < values.size(); ++i) {
            out.add_text(Proto::string_data, values.as<std::string_view>()[i]);
        }
    }

    static void drop_elements(MessagePatch& out, std::string_view name) {
        out.drop_numbers(Proto::float_data, WireType::Fixed32);
        out.drop_numbers(Proto::int32_data, WireType::Varint);
        out.drop_numbers(Proto::int64_data, WireType::Varint);
        out.set_text(Proto::name, name);
        out.drop(Proto::raw_data);
        out.drop_numbers(Proto::double_data, WireType::Fixed64);
        out.drop_numbers(Proto::uint64_data, WireType::Varint);
        out.drop(Proto::external_data);
        out.drop(Proto::data_location, WireType::Varint);
    }

    void add_elements(MessagePatch& out, const edit::Initializer& tensor, bool leaves) {
        RawElements& elements = elements_[elements_.add()];
        if (error_) {
            return;
        }
        if (Error error; !elements.open(tensor, error)) {
            fail(error);
        } else if (leaves) {
            add_reference(out, elements.bytes(), is_in_memory(tensor));
        } else {
            out.add_borrowed(Proto::raw_data, elements.bytes());
        }
    }

    /// Large tensors start on a page, so that a runtime can map each by itself.
    uint64_t append_data(std::string_view bytes) {
        static constexpr char zeros[4096] = {};
        const uint64_t offset = round_up(data_.size(), bytes.size() >= 64 * sizeof zeros ? sizeof zeros : 64);
        data_.borrow({zeros, static_cast<size_t>(offset - data_.size())});
        data_.borrow(bytes);
        return offset;
    }

    /// Tied weights, which are the same bytes of a file, stay tied.
    void add_reference(MessagePatch& out, std::string_view bytes, bool is_new) {
        const auto place = std::pair(reinterpret_cast<uintptr_t>(bytes.data()), bytes.size());
        const auto tied = is_new ? offsets_.end() : offsets_.find(place);
        const uint64_t offset = tied != offsets_.end() ? tied->second : append_data(bytes);
        offsets_.emplace(place, offset);
        add_external_entry(out, "location", placement_.data_file);
        add_external_entry(out, "offset", std::to_string(offset));
        add_external_entry(out, "length", std::to_string(bytes.size()));
        out.add_integer(Proto::data_location, 1);
    }

    void fail(const Error& error) {
        if (!error_ && placement_.mode != Mode::Outline) {
            error_ = error;
        }
    }

    TensorPlacement placement_;
    StableVector<RawElements> elements_;
    Rope data_;
    std::map<std::pair<uintptr_t, size_t>, uint64_t> offsets_;
    std::optional<Error> error_;
};

}  // namespace onnxlite::detail
