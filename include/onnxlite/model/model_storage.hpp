// What the copies of a Model share: its bytes, and the external data that was there when it was opened.
#pragma once

#include "onnxlite/model/held_files.hpp"
#include "onnxlite/model/model.hpp"
#include "onnxlite/model/model_folder.hpp"
#include "onnxlite/model/tensor_views.hpp"
#include "onnxlite/model/validate.hpp"

namespace onnxlite::detail {

/// Strings are never external, whatever the tensor says.
inline bool lies_in_data_file(const StoredTensorView& tensor) {
    return tensor.is_external() && tensor.data_type() != DataType::String;
}

ONNXLITE_COLD inline std::string_view location_of(const StoredTensorView& tensor) {
    std::string_view location;
    for (const EntryView entry : tensor.external_data()) {
        location = entry.key() == "location" ? entry.value() : location;
    }
    return location;
}

ONNXLITE_COLD inline void list_locations(std::string_view bytes, MessageKind kind, NameMap& seen,
                                         Vector<std::string_view>& locations) {
    if (kind == MessageKind::Tensor) {
        const StoredTensorView tensor{Message(bytes)};
        if (lies_in_data_file(tensor) && seen.insert(location_of(tensor), 0) == NameMap::absent) {
            locations.push_back(location_of(tensor));
        }
        return;
    }
    Reader reader(bytes);
    for (Field field; reader.next(field);) {
        const NestedField* nested = nested_field_index.find(kind, field);
        if (nested != nullptr && nested->kind <= MessageKind::Function) {
            list_locations(field.bytes(), nested->kind, seen, locations);
        }
    }
}

/// The data files that a model names, each once. Validation must have bounded its depth.
ONNXLITE_COLD inline Vector<std::string_view> external_locations(std::string_view model) {
    NameMap seen;
    Vector<std::string_view> locations;
    list_locations(model, MessageKind::Model, seen, locations);
    return locations;
}

struct ModelStorage {
    HeldFile file;
    FileTable data;  ///< By location.

    ONNXLITE_COLD Result<void> fetch_data(const FetchExternalData& fetch) {
        for (const std::string_view location : external_locations(file.bytes.view())) {
            const Result<ModelBytes> bytes = fetch(location);
            if (!bytes) {
                return bytes.error();
            }
            data.add(location, {*bytes});
        }
        return {};
    }

#if ONNXLITE_HAS_OS
    std::string path;
    ModelFolder folder;
    Vector<std::string> data_paths;  ///< Also of files that are missing.

    ONNXLITE_COLD Result<void> open(std::string_view model_path, const OpenOptions& options) {
        path = model_path;
        const Result<HeldFile> opened = HeldFile::open(path, options.read_into_memory);
        if (!opened) {
            return opened.error();
        }
        file = *opened;
        folder = ModelFolder(path, options.allow_external_data_anywhere);
        return {};
    }

    /// Takes the data files now, so that a later export under their names cannot pair this graph with other weights.
    /// A mapped model is of use without them, and whoever needs one that is missing reports it.
    ONNXLITE_COLD Result<void> open_data() {
        FileTable by_path;
        for (const std::string_view location : external_locations(file.bytes.view())) {
            data_paths.push_back(folder.path_of(location));
            const Result<HeldFile> opened = open_data_file(location, by_path);
            if (opened) {
                data.add(location, *opened);
            } else if (file.mapping == nullptr) {
                return opened.error();
            }
        }
        return {};
    }

    /// `by_path` lets each file be opened once, however many ways the model spells its path.
    ONNXLITE_COLD Result<HeldFile> open_data_file(std::string_view location, FileTable& by_path) const {
        const Result<std::string> found = folder.find(location);
        if (!found) {
            return found.error();
        }
        if (const HeldFile* known = by_path.find(*found)) {
            return *known;
        }
        Result<HeldFile> opened = HeldFile::open(*found, file.mapping == nullptr);
        if (opened) {
            by_path.add(*found, *opened);
        } else if (opened.error().code() != ErrorCode::OutOfMemory) {
            return Error(ErrorCode::ExternalData, "the model's external data ", Quoted{location},
                         " is missing: ", opened.error().message());
        }
        return opened;
    }
#endif
};

/// Fails if the model's own file was written to since it was opened. Its views must then not be read.
inline Result<void> check_unchanged(const Model& model) {
    return storage_of(model) ? storage_of(model)->file.check_unchanged() : Result<void>();
}

}  // namespace onnxlite::detail
