// The files beside a model that hold its external data.
#pragma once

#include "onnxlite/model/stored_elements.hpp"
#include "onnxlite/platform/mapped_file.hpp"

#if ONNXLITE_HAS_OS

#include "onnxlite/core/name_map.hpp"

namespace onnxlite::detail {

/// Maps each file on first use and keeps it mapped.
class ExternalFiles {
public:
    /// `model_path` is empty for a model in memory.
    explicit ExternalFiles(std::string model_path) : model_path_(std::move(model_path)) {}

    ExternalReader reader() {
        const auto read = [](void* self, std::string_view location, std::string_view& bytes, Error& error) {
            return static_cast<ExternalFiles*>(self)->read(location, bytes, error);
        };
        return model_path_.empty() ? ExternalReader() : ExternalReader{this, read};
    }

    void release_pages(std::string_view part) const {
        for (const auto& file : files_) {
            file->release_pages(part);
        }
    }

private:
    bool read(std::string_view location, std::string_view& bytes, Error& error) {
        if (locations_.find(location) == NameMap::absent) {
            if (!open(location, error)) {
                return false;
            }
            locations_.insert(location, static_cast<int>(files_.size()) - 1);
        }
        bytes = files_[locations_.find(location)]->bytes();
        return true;
    }

    bool open(std::string_view location, Error& error) {
        const std::string path = folder_of(model_path_) + std::string(location);
        if (!stays_in_folder(location) || !links_stay_in_folder(path)) {
            return fail(error, ErrorCode::ExternalData, "the external data location ", Quoted{location},
                        " is refused: it must be a relative path that does not lead outside the model's folder");
        }
        Result<std::unique_ptr<MappedFile>> file = MappedFile::open(path);
        if (!file) {
            return fail(error, ErrorCode::ExternalData, "the model's external data ", Quoted{location},
                        " is missing: ", file.error().message());
        }
        files_.push_back(std::move(file).value());
        return true;
    }

    static bool stays_in_folder(std::string_view location) {
        const bool has_drive = location.size() > 1 && location[1] == ':';
        if (location.empty() || has_drive || location.find('\0') != std::string_view::npos) {
            return false;
        }
        int depth = 0;
        for (size_t start = 0; start <= location.size();) {
            const std::string_view rest = location.substr(start);
            const std::string_view part = rest.substr(0, rest.find_first_of("/\\"));
            depth += part == ".." ? -1 : (part.empty() || part == "." ? 0 : 1);
            if (depth < 0 || (start == 0 && part.empty())) {
                return false;
            }
            start += part.size() + 1;
        }
        return true;
    }

    /// A link may also lead to where the model file itself really is, as in a download cache that links every file.
    bool links_stay_in_folder(const std::string& path) const {
        const std::string target = real_path(path);
        const std::string folder = real_path(folder_of(model_path_));
        return target.empty() || is_inside(target, folder) ||
               is_inside(target, real_path(folder_of(real_path(model_path_))));
    }

    static bool is_inside(const std::string& path, const std::string& folder) {
        if (folder.empty() || path.size() <= folder.size() || !path.starts_with(folder)) {
            return false;
        }
        return folder_of(folder) == folder || folder_of(path.substr(0, folder.size() + 1)).size() > folder.size();
    }

    std::string model_path_;
    NameMap locations_;
    Vector<std::unique_ptr<MappedFile>> files_;
};

}  // namespace onnxlite::detail

#endif
