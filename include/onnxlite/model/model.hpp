// Model: a model's views, together with the file that they look into.
#pragma once

#include <concepts>
#include <memory>

#include "onnxlite/core/tensor.hpp"
#include "onnxlite/model/external_files.hpp"
#include "onnxlite/model/model_view.hpp"

namespace onnxlite {
namespace detail {

template <class Range>
concept ByteRange = sizeof(ElementOf<Range>) == 1;

/// Decodes every storage form into memory of its own.
inline Result<Tensor> load_stored(const StoredTensorView& stored, const ExternalReader& external) {
    Error error;
    StoredElements elements;
    if (!elements.open(stored, external, error)) {
        return error;
    }
    if (elements.type() == DataType::String) {
        Vector<std::string_view> strings;
        for (const std::string_view text : elements.strings()) {
            strings.push_back(text);
        }
        return Tensor::copy_of({DataType::String, strings.data(), stored.shape()});
    }
    if (!elements.in_place().empty()) {
        return Tensor::copy_of({elements.type(), elements.in_place().data(), stored.shape()});
    }
    Result<Tensor> tensor = Tensor::zeros(elements.type(), stored.shape());
    if (tensor) {
        elements.decode(static_cast<unsigned char*>(tensor->mutable_data()));
    }
    return tensor;
}

}  // namespace detail

/// Copies are cheap and share the mapping. Views taken from a model are valid while a copy of it lives.
class Model : public ModelView {
public:
    /// Borrows a buffer of bytes, which must outlive the model and its executors.
    template <detail::ByteRange Bytes>
        requires(detail::Borrowed<Bytes> || std::same_as<Bytes, std::string_view>)
    static Result<Model> parse(Bytes&& bytes) {
        const Result<ModelView> view =
            ModelView::parse({reinterpret_cast<const char*>(std::data(bytes)), std::size(bytes)});
        return view ? Result<Model>(Model(*view)) : view.error();
    }

#if ONNXLITE_HAS_OS
    /// Maps the file and copies no weights. The file must not change while the model is in use.
    static Result<Model> open(std::string_view path) {
        auto file = std::make_shared<File>();
        file->path = path;
        Result<std::unique_ptr<detail::MappedFile>> mapping = detail::MappedFile::open(file->path);
        if (!mapping) {
            return mapping.error();
        }
        file->mapping = std::move(mapping).value();
        file->anchored_path = detail::anchored(file->path);
        Result<Model> model = parse(file->mapping->bytes());
        if (!model) {
            return Error(model.error().code(), "cannot read ", detail::Quoted{path}, ": ", model.error().message());
        }
        model->file_ = std::move(file);
        return model;
    }

    /// Takes a `std::filesystem::path`, without including that header.
    template <class Path>
        requires requires(const Path& path) { path.u8string(); }
    static Result<Model> open(const Path& path) {
        const auto text = path.u8string();
        return open(std::string_view(reinterpret_cast<const char*>(text.data()), text.size()));
    }

    /// Empty for a model in memory.
    std::string_view path() const { return file_ ? std::string_view(file_->path) : std::string_view(); }

    friend detail::ExternalFiles external_files_of(const Model& model) {
        return detail::ExternalFiles(model.file_ ? model.file_->anchored_path : std::string());
    }

    friend const detail::MappedFile* mapping_of(const Model& model) {
        return model.file_ ? model.file_->mapping.get() : nullptr;
    }
#endif

    /// Copies out the elements of one of this model's tensors, whichever way they are stored.
    Result<Tensor> load_tensor(const StoredTensorView& stored) const {
#if ONNXLITE_HAS_OS
        detail::ExternalFiles files = external_files_of(*this);
        return detail::load_stored(stored, files.reader());
#else
        return detail::load_stored(stored, {});
#endif
    }

    /// Has the model and its copies keep the buffer that it was parsed from.
    friend void keep_buffer(Model& model, std::shared_ptr<const void> buffer) { model.buffer_ = std::move(buffer); }

    GraphView graph() const& { return ModelView::graph(); }

    /// The view would outlive the mapping: keep the model in a variable.
    void graph() const&& = delete;

private:
    explicit Model(const ModelView& view) : ModelView(view) {}

    std::shared_ptr<const void> buffer_;

#if ONNXLITE_HAS_OS
    struct File {
        std::string path;
        std::string anchored_path;  // Still right after the process changes its directory.
        std::unique_ptr<detail::MappedFile> mapping;
    };

    std::shared_ptr<const File> file_;
#endif
};

}  // namespace onnxlite
