// Which files a model on disk may name as its external data.
#pragma once

#include "onnxlite/platform/read_file.hpp"

#if ONNXLITE_HAS_OS

namespace onnxlite::detail {

class ModelFolder {
public:
    ModelFolder() = default;

    /// Stays right after the process changes its directory.
    ModelFolder(const std::string& model_path, bool allow_outside)
        : model_path_(anchored(model_path)), allow_outside_(allow_outside) {}

    const std::string& model_path() const { return model_path_; }

    /// Where a location leads, whether or not the model may read there.
    std::string path_of(std::string_view location) const {
        return (!location.empty() && is_absolute(location) ? "" : folder_of(model_path_)) + std::string(location);
    }

    /// The path of the file, with links followed if it exists.
    ONNXLITE_COLD Result<std::string> find(std::string_view location) const {
        if (location.empty() || location.find('\0') != std::string_view::npos) {
            return Error(ErrorCode::ExternalData, "the external data location ", Quoted{location},
                         " is refused: it is not a path");
        }
        const std::string path = path_of(location);
        if (!allow_outside_ && (is_absolute(location) || climbs_out(location))) {
            return refusal(location);
        }
        const std::string target = real_path(path);
        if (!allow_outside_ && !target.empty() && !is_beside_model(target)) {
            return refusal(location);
        }
        return target.empty() ? path : target;
    }

private:
    static Error refusal(std::string_view location) {
        return Error(ErrorCode::ExternalData, "the external data location ", Quoted{location},
                     " is refused: it must be a relative path that does not lead outside the model's folder; for a "
                     "model that you trust, allow external data anywhere");
    }

    static bool is_absolute(std::string_view location) {
        const bool has_drive = location.size() > 1 && location[1] == ':';
        return has_drive || location[0] == '/' || location[0] == '\\';
    }

    ONNXLITE_COLD static bool climbs_out(std::string_view location) {
        int depth = 0;
        for (size_t start = 0; start <= location.size() && depth >= 0;) {
            const std::string_view rest = location.substr(start);
            const std::string_view part = rest.substr(0, rest.find_first_of("/\\"));
            depth += part == ".." ? -1 : (part.empty() || part == "." ? 0 : 1);
            start += part.size() + 1;
        }
        return depth < 0;
    }

    /// A link may also lead to where the model file itself really is, as in a download cache that links every file.
    ONNXLITE_COLD bool is_beside_model(const std::string& target) const {
        const std::string model = real_path(model_path_);
        if (is_inside(target, real_path(folder_of(model_path_)))) {
            return true;
        }
        if (model.empty()) {
            return false;
        }
        const std::string cache = shared_cache_of(model);
        return is_inside(target, real_path(folder_of(model))) || (!cache.empty() && cache == shared_cache_of(target));
    }

    ONNXLITE_COLD static bool is_inside(const std::string& path, const std::string& folder) {
        if (folder.empty() || path.size() <= folder.size() || !path.starts_with(folder)) {
            return false;
        }
        return folder_of(folder) == folder || folder_of(path.substr(0, folder.size() + 1)).size() > folder.size();
    }

    /// A Hugging Face cache that shares files between repositories spreads one model over CACHE/blobs/*/ and
    /// CACHE/*/blobs/. Returns CACHE for a file in either, or else nothing.
    ONNXLITE_COLD static std::string shared_cache_of(const std::string& file) {
        const std::string folder = real_path(folder_of(file));
        const std::string parent = real_path(folder_of(folder));
        const std::string cache = folder_of(parent);
        const bool is_blob = parent == cache + "blobs" || folder == folder_of(folder) + "blobs";
        const std::string marker = real_path(cache + "blobs/.huggingface-shared-blobs");
        return is_blob && is_inside(marker, cache + "blobs") ? cache : std::string();
    }

    std::string model_path_;
    bool allow_outside_ = false;
};

}  // namespace onnxlite::detail

#endif
