// Model: a model's views, together with the bytes that they look into.
#pragma once

#include <concepts>
#include <memory>

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/core/tensor.hpp"
#include "onnxlite/model/external_files.hpp"
#include "onnxlite/model/model_view.hpp"

namespace onnxlite {
namespace detail {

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

struct OpenOptions {
    /// Reads the model and all its external data at once, and maps nothing. The files may then change or go.
    bool read_into_memory = false;

    /// Lets the model name any file that the process can read. Only for models that you trust.
    bool allow_external_data_anywhere = false;
};

/// Copies are cheap and share the bytes. Views taken from a model are valid while a copy of it lives.
class Model : public ModelView {
public:
    /// Borrows a buffer of bytes, which must outlive the model and its executors.
    template <detail::BorrowedBytes Bytes>
    static Result<Model> parse(Bytes&& bytes) {
        const Result<ModelView> view = ModelView::parse(detail::view_of_bytes(bytes));
        return view ? Result<Model>(Model(*view)) : view.error();
    }

    /// Shares in the bytes, if they are owned.
    static Result<Model> parse(const ModelBytes& bytes) {
        return detail::guard_allocations<Model>([&] {
            auto storage = std::make_shared<detail::ModelStorage>();
            storage->bytes = bytes;
            return from_storage(storage);
        });
    }

    /// Before it returns, calls `external_data(location)` once for each file that the model names. That gives the
    /// whole file as a `Result<ModelBytes>`; an error ends the call. The location is the model's text, unchecked.
    template <std::invocable<std::string_view> Fetch>
    static Result<Model> parse(const ModelBytes& bytes, Fetch&& external_data) {
        return detail::guard_allocations<Model>([&]() -> Result<Model> {
            auto storage = std::make_shared<detail::ModelStorage>();
            storage->bytes = bytes;
            const Result<Model> model = from_storage(storage);
            const Result<void> fetched = model ? storage->fetch_external_data(external_data) : Result<void>();
            return fetched ? model : fetched.error();
        });
    }

#if ONNXLITE_HAS_OS
    /// Maps the file and copies no weights. A mapped file must not change while the model is in use.
    static Result<Model> open(std::string_view path, const OpenOptions& options = {}) {
        return detail::guard_allocations<Model>([&] { return open_file(path, options); });
    }

    /// Takes a `std::filesystem::path`, without including that header.
    template <class Path>
        requires requires(const Path& path) { path.u8string(); }
    static Result<Model> open(const Path& path, const OpenOptions& options = {}) {
        const auto text = path.u8string();
        return open(detail::view_of_bytes(text), options);
    }

    /// Empty for a model that was parsed from memory.
    std::string_view path() const { return storage_ ? std::string_view(storage_->path) : std::string_view(); }
#endif

    friend detail::ExternalFiles external_files_of(const Model& model) { return detail::ExternalFiles(model.storage_); }

    /// Copies out the elements of one of this model's tensors, whichever way they are stored.
    Result<Tensor> load_tensor(const StoredTensorView& stored) const {
        return detail::guard_allocations<Tensor>([&] {
            detail::ExternalFiles files = external_files_of(*this);
            return detail::load_stored(stored, files.reader());
        });
    }

    GraphView graph() const& { return ModelView::graph(); }

    /// The view would outlive the mapping: keep the model in a variable.
    void graph() const&& = delete;

private:
    explicit Model(const ModelView& view) : ModelView(view) {}

    static Result<Model> from_storage(const std::shared_ptr<detail::ModelStorage>& storage) {
        Result<Model> model = parse(storage->bytes.view());
        if (model) {
            model->storage_ = storage;
        }
        return model;
    }

#if ONNXLITE_HAS_OS
    static Result<Model> open_file(std::string_view path, const OpenOptions& options) {
        auto storage = std::make_shared<detail::ModelStorage>();
        storage->path = path;
        const Result<ModelBytes> bytes =
            options.read_into_memory ? detail::read_model_bytes(storage->path) : map(*storage);
        if (!bytes) {
            return bytes.error();
        }
        storage->bytes = *bytes;
        storage->folder = detail::ModelFolder(storage->path, options.allow_external_data_anywhere);
        const Result<Model> model = from_storage(storage);
        if (!model) {
            return Error(model.error().code(), "cannot read ", detail::Quoted{path}, ": ", model.error().message());
        }
        detail::ExternalFileCopier copier(storage->folder);
        const Result<void> fetched = options.read_into_memory ? storage->fetch_external_data(copier) : Result<void>();
        return fetched ? model : fetched.error();
    }

    static Result<ModelBytes> map(detail::ModelStorage& storage) {
        Result<std::unique_ptr<detail::MappedFile>> file = detail::MappedFile::open(storage.path);
        if (!file) {
            return file.error();
        }
        storage.mapping = file->get();
        return ModelBytes(storage.mapping->bytes(), std::move(file).value());
    }
#endif

    std::shared_ptr<const detail::ModelStorage> storage_;  // Null for borrowed bytes with no external data.
};

}  // namespace onnxlite
