// Defines what model.hpp declares.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/model/external_files.hpp"
#include "onnxlite/model/load_stored.hpp"

namespace onnxlite {

ONNXLITE_ONCE Result<Model> Model::parse_borrowed(std::string_view bytes) {
    const Result<ModelView> view = ModelView::parse(bytes);
    return view ? Result<Model>(Model(*view)) : view.error();
}

ONNXLITE_ONCE Result<Model> Model::from_storage(const std::shared_ptr<detail::ModelStorage>& storage) {
    Result<Model> model = parse_borrowed(storage->file.bytes.view());
    if (model) {
        model->storage_ = storage;
    }
    return model;
}

ONNXLITE_ONCE Result<Model> Model::parse(const ModelBytes& bytes) {
    return detail::guard_allocations<Model>([&] {
        auto storage = std::make_shared<detail::ModelStorage>();
        storage->file = {bytes};
        return from_storage(storage);
    });
}

ONNXLITE_ONCE Result<Model> Model::parse_and_fetch(const ModelBytes& bytes, const detail::FetchExternalData& fetch) {
    return detail::guard_allocations<Model>([&]() -> Result<Model> {
        auto storage = std::make_shared<detail::ModelStorage>();
        storage->file = {bytes};
        const Result<Model> model = from_storage(storage);
        const Result<void> fetched = model ? storage->fetch_data(fetch) : Result<void>();
        return fetched ? model : fetched.error();
    });
}

#if ONNXLITE_HAS_OS

ONNXLITE_ONCE Result<Model> Model::open(std::string_view path, const OpenOptions& options) {
    return detail::guard_allocations<Model>([&]() -> Result<Model> {
        auto storage = std::make_shared<detail::ModelStorage>();
        if (const Result<void> opened = storage->open(path, options); !opened) {
            return opened.error();
        }
        const Result<Model> model = from_storage(storage);
        if (!model) {
            return Error(model.error().code(), "cannot read ", Quoted{path}, ": ", model.error().message());
        }
        const Result<void> fetched = storage->open_data();
        return fetched ? model : fetched.error();
    });
}

ONNXLITE_ONCE std::string_view Model::path() const& {
    return storage_ ? std::string_view(storage_->path) : std::string_view();
}

ONNXLITE_ONCE std::vector<std::string> Model::data_paths() const {
    return storage_ ? std::vector(storage_->data_paths.begin(), storage_->data_paths.end())
                    : std::vector<std::string>();
}

#endif

ONNXLITE_ONCE Result<Tensor> Model::load_tensor(const StoredTensorView& stored) const {
    return detail::guard_allocations<Tensor>([&] {
        detail::ExternalFiles files(*this);
        const Result<void> unchanged = detail::check_unchanged(*this);
        return unchanged ? detail::load_stored(stored, files.reader()) : unchanged.error();
    });
}

}  // namespace onnxlite
