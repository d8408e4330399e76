// Gives a model's external data to one user of it, such as an executor.
#pragma once

#include "onnxlite/model/model_storage.hpp"
#include "onnxlite/model/stored_elements.hpp"

namespace onnxlite::detail {

/// What was not fetched with the model is mapped on first use, and stays mapped.
class ExternalFiles {
public:
    ExternalFiles() = default;
    explicit ExternalFiles(const Model& model) : storage_(storage_of(model)) {}

    ExternalReader reader() {
        const auto read = [](void* self, std::string_view location, std::string_view& bytes, Error& error) {
            return static_cast<ExternalFiles*>(self)->read(location, bytes, error);
        };
        return storage_ ? ExternalReader{this, read} : ExternalReader();
    }

    /// Lets the system take back the pages of `part`, if it lies in the model's mapping or in one of these.
    ONNXLITE_COLD void release_pages([[maybe_unused]] std::string_view part) const {
#if ONNXLITE_HAS_OS
        constexpr size_t worth_a_system_call = 32768;
        if (part.size() < worth_a_system_call || !storage_ || storage_->mapping == nullptr) {
            return;
        }
        storage_->mapping->release_pages(part);
        for (const auto& file : files_) {
            file->release_pages(part);
        }
#endif
    }

private:
    bool read(std::string_view location, std::string_view& bytes, Error& error) {
        if (const int index = storage_->locations.find(location); index != NameMap::absent) {
            bytes = storage_->fetched[index].view();
            return true;
        }
#if ONNXLITE_HAS_OS
        if (storage_->mapping != nullptr) {
            return map(location, bytes, error);
        }
#endif
        return fail(error, ErrorCode::ExternalData, "a tensor is stored in the file ", Quoted{location},
                    ", which a model held in memory cannot reach without a callback");
    }

#if ONNXLITE_HAS_OS
    ONNXLITE_COLD bool map(std::string_view location, std::string_view& bytes, Error& error) {
        if (locations_.find(location) == NameMap::absent) {
            const Result<std::string> path = storage_->folder.find(location);
            Result<std::unique_ptr<MappedFile>> file = path ? MappedFile::open(*path) : path.error();
            if (!file) {
                error = path ? missing_external_data(location, file.error()) : path.error();
                return false;
            }
            files_.push_back(std::move(file).value());
            locations_.insert(location, static_cast<int>(files_.size()) - 1);
        }
        bytes = files_[locations_.find(location)]->bytes();
        return true;
    }

    NameMap locations_;
    Vector<std::unique_ptr<MappedFile>> files_;
#endif

    std::shared_ptr<const ModelStorage> storage_;
};

}  // namespace onnxlite::detail
