// Gives a model's external data to one user of it, such as a document.
#pragma once

#include "onnxlite/model/model_storage.hpp"
#include "onnxlite/model/stored_elements.hpp"

namespace onnxlite::detail {

/// A file that was missing when the model was opened is looked for again, and then stays mapped.
class ExternalFiles {
public:
    ExternalFiles() = default;
    explicit ExternalFiles(const Model& model) : storage_(storage_of(model)) {}

    ExternalReader reader() { return storage_ ? reader_of(*this) : ExternalReader(); }

    /// Not for a model whose bytes are borrowed, which has no reader.
    ONNXLITE_COLD Result<HeldFile> find(std::string_view location) {
        for (const FileTable* table : {&storage_->data, &std::as_const(found_later_)}) {
            if (const HeldFile* file = table->find(location)) {
                return *file;
            }
        }
#if ONNXLITE_HAS_OS
        if (storage_->file.mapping != nullptr) {
            Result<HeldFile> file = storage_->open_data_file(location, by_path_);
            if (file) {
                found_later_.add(location, *file);
            }
            return file;
        }
#endif
        return Error(ErrorCode::ExternalData, "a tensor is stored in the file ", Quoted{location},
                     ", which a model held in memory cannot reach without a callback");
    }

    /// `files.find(location)` gives a file that `files` keeps alive.
    template <class Files>
    static ExternalReader reader_of(Files& files) {
        const auto read = [](void* self, std::string_view location, std::string_view& bytes, Error& error) {
            const Result<HeldFile> file = static_cast<Files*>(self)->find(location);
            const Result<void> outcome = file ? file->check_unchanged() : file.error();
            if (outcome) {
                bytes = file->bytes.view();
            } else {
                error = outcome.error();
            }
            return outcome.has_value();
        };
        return {&files, read};
    }

    /// Of the model's file and all its data.
    ONNXLITE_COLD Result<void> check_unchanged() const {
        if (!storage_) {
            return {};
        }
        Result<void> outcome = storage_->file.check_unchanged();
        for (const FileTable* table : {&storage_->data, &found_later_}) {
            for (const FileTable::Entry& entry : table->entries()) {
                outcome = outcome ? entry.file.check_unchanged() : outcome;
            }
        }
        return outcome;
    }

private:
    std::shared_ptr<const ModelStorage> storage_;
    FileTable found_later_;
    FileTable by_path_;
};

}  // namespace onnxlite::detail
