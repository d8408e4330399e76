// The files behind a document, and the elements of the tensors that it stores.
#pragma once

#include "onnxlite/graph/load_sparse.hpp"
#include "onnxlite/model/external_files.hpp"
#include "onnxlite/toolkit/edit/document.hpp"
#include "onnxlite/toolkit/io/pb_writer.hpp"

namespace onnxlite::detail {

/// Everything read from one model shares one of these, so nodes and tensors can move between documents.
class EditOrigin {
public:
    ONNXLITE_LAZY explicit EditOrigin(Model model) : model_(std::move(model)) {}

    const Model& model() const { return model_; }

    /// A singular sub-message. One that arrives in several pieces is joined, which is how protobuf merges them.
    ONNXLITE_LAZY std::string_view child(std::string_view message, uint32_t number) {
        const Repeated<std::string_view> pieces(Message(message), number);
        if (pieces.size() < 2) {
            return pieces[0];
        }
        std::string& joined = joined_[joined_.add()];
        for (const std::string_view piece : pieces) {
            joined += piece;
        }
        return joined;
    }

    ONNXLITE_LAZY ExternalReader external() { return files_.reader(); }

    Result<void> check_unchanged() const { return files_.check_unchanged(); }

    /// A data file, or why it is out of reach.
    ONNXLITE_LAZY Result<HeldFile> data_file(std::string_view location) {
        return storage_of(model_) ? files_.find(location) : Error(ErrorCode::ExternalData, "the model has no files");
    }

private:
    Model model_;
    ExternalFiles files_{model_};
    StableVector<std::string> joined_;
};

ONNXLITE_LAZY bool is_in_memory(const edit::Initializer& tensor) {
    return tensor.stored.source.origin == nullptr;
}

/// For a sparse tensor, its values.
ONNXLITE_LAZY StoredTensorView stored_view(const edit::Initializer& tensor) {
    const Message message(tensor.stored.source.bytes);
    return tensor.stored.is_sparse ? SparseTensorView(message).values() : StoredTensorView(message);
}

/// Its elements are in a data file that cannot be read.
ONNXLITE_LAZY bool is_out_of_reach(const edit::Initializer& tensor) {
    const StoredTensorView stored = stored_view(tensor);
    return lies_in_data_file(stored) && !tensor.stored.source.origin->data_file(location_of(stored));
}

/// The size of the elements as raw data; 0 for strings, and for a shape that is not valid.
ONNXLITE_LAZY int64_t raw_size_of(DataType type, const Shape& shape) {
    return shape.is_valid() ? divide_up(shape.count() * facts_of(type).stored_bits, 8) : 0;
}

ONNXLITE_LAZY int64_t raw_size_of(const edit::Initializer& tensor) {
    return raw_size_of(tensor.type(), tensor.shape());
}

/// The elements of a dense tensor as `raw_data` holds them. They are copied only if they are stored in another form.
class RawElements {
public:
    ONNXLITE_LAZY bool open(const edit::Initializer& tensor, Error& error) {
        if (!is_in_memory(tensor)) {
            StoredElements elements;
            if (!elements.open(stored_view(tensor), tensor.stored.source.origin->external(), error)) {
                return false;
            }
            bytes_ = elements.raw();
            if (!bytes_.empty()) {
                return true;
            }
        }
        const Result<Tensor> loaded = tensor.load();
        if (!loaded) {
            error = loaded.error();
            return false;
        }
        decoded_ = *loaded;
        bytes_ = bytes_of(decoded_.view());
        if (const size_t bits = facts_of(decoded_.type()).stored_bits; bits < 8) {
            packed_ = pack_narrow_elements(bytes_, bits);
        }
        return true;
    }

    ONNXLITE_LAZY std::string_view bytes() const { return packed_.empty() ? bytes_ : packed_; }

private:
    std::string_view bytes_;
    Tensor decoded_;
    std::string packed_;
};

}  // namespace onnxlite::detail
