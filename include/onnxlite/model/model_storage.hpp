// What the copies of a Model share: its bytes, and the external data that was fetched when it was opened.
#pragma once

#include "onnxlite/core/name_map.hpp"
#include "onnxlite/model/model.hpp"
#include "onnxlite/model/model_folder.hpp"
#include "onnxlite/model/tensor_views.hpp"
#include "onnxlite/model/validate.hpp"
#include "onnxlite/platform/read_file.hpp"

namespace onnxlite::detail {

/// Lists the location of each external tensor in a message. Validation has bounded its depth.
ONNXLITE_COLD inline void list_external_locations(std::string_view bytes, MessageKind kind,
                                                  Vector<std::string_view>& locations) {
    if (kind == MessageKind::Tensor) {
        const StoredTensorView tensor{Message(bytes)};
        std::string_view location;
        for (const EntryView entry : tensor.external_data()) {
            location = entry.key() == "location" ? entry.value() : location;
        }
        if (tensor.is_external() && tensor.data_type() != DataType::String) {
            locations.push_back(location);
        }
        return;
    }
    Reader reader(bytes);
    for (Field field; reader.next(field);) {
        const NestedField* nested = nested_field_index.find(kind, field);
        if (nested != nullptr && nested->kind <= MessageKind::Function) {
            list_external_locations(field.bytes(), nested->kind, locations);
        }
    }
}

#if ONNXLITE_HAS_OS
ONNXLITE_COLD inline Result<ModelBytes> read_model_bytes(const std::string& path) {
    const Result<Buffer> file = read_whole_file(path);
    if (!file) {
        return file.error();
    }
    return ModelBytes({reinterpret_cast<const char*>(file->data()), file->capacity()}, std::make_shared<Buffer>(*file));
}
#endif

struct ModelStorage {
    ModelBytes bytes;
    NameMap locations;  ///< Into `fetched`.
    Vector<ModelBytes> fetched;

#if ONNXLITE_HAS_OS
    std::string path;
    ModelFolder folder;
    const MappedFile* mapping = nullptr;  ///< Owned by `bytes`.

    Result<void> open(std::string_view model_path, const OpenOptions& options) {
        path = model_path;
        const Result<ModelBytes> file = options.read_into_memory ? read_model_bytes(path) : map();
        if (!file) {
            return file.error();
        }
        bytes = *file;
        folder = ModelFolder(path, options.allow_external_data_anywhere);
        return {};
    }

    ONNXLITE_COLD Result<ModelBytes> map() {
        Result<std::unique_ptr<MappedFile>> file = MappedFile::open(path);
        if (!file) {
            return file.error();
        }
        mapping = file->get();
        return ModelBytes(mapping->bytes(), std::move(file).value());
    }
#endif

    /// Asks `fetch` once for each location.
    template <class Fetch>
    ONNXLITE_COLD Result<void> fetch_external_data(Fetch& fetch) {
        Vector<std::string_view> wanted;
        list_external_locations(bytes.view(), MessageKind::Model, wanted);
        for (const std::string_view location : wanted) {
            if (locations.insert(location, static_cast<int>(fetched.size())) != NameMap::absent) {
                continue;
            }
            const Result<ModelBytes> file = fetch(location);
            if (!file) {
                return file.error();
            }
            fetched.push_back(*file);
        }
        return {};
    }
};

#if ONNXLITE_HAS_OS

inline Error missing_external_data(std::string_view location, const Error& cause) {
    if (cause.code() == ErrorCode::OutOfMemory) {
        return cause;
    }
    return Error(ErrorCode::ExternalData, "the model's external data ", Quoted{location},
                 " is missing: ", cause.message());
}

/// Reads external data into memory: each file once, however many ways the model spells its path.
ONNXLITE_LAZY
class ExternalFileCopier {
public:
    explicit ExternalFileCopier(const ModelFolder& folder) : folder_(folder) {}

    ONNXLITE_COLD Result<ModelBytes> operator()(std::string_view location) {
        const Result<std::string> path = folder_.find(location);
        if (!path) {
            return path.error();
        }
        if (paths_.find(*path) == NameMap::absent) {
            const Result<ModelBytes> file = read_model_bytes(*path);
            if (!file) {
                return missing_external_data(location, file.error());
            }
            path_texts_.push_back(ModelBytes::own(std::string(*path)));
            paths_.insert(path_texts_.back().view(), static_cast<int>(files_.size()));
            files_.push_back(*file);
        }
        return files_[paths_.find(*path)];
    }

private:
    const ModelFolder& folder_;
    NameMap paths_;
    Vector<ModelBytes> path_texts_;  // They stay in place as the list grows, which short strings would not.
    Vector<ModelBytes> files_;
};

#endif

}  // namespace onnxlite::detail
