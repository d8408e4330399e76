// Writes files that belong together, so that a full disk leaves all the old ones as they were.
#pragma once

#include "onnxlite/core/vector.hpp"
#include "onnxlite/platform/write_file.hpp"

#if ONNXLITE_HAS_OS

namespace onnxlite::detail {

/// The staged files take their names once the last file is written, and are removed if it is not.
class FileGroup {
public:
    FileGroup() = default;
    FileGroup(const FileGroup&) = delete;
    FileGroup& operator=(const FileGroup&) = delete;

    ~FileGroup() {
        for (const std::string& path : staged_) {
            remove_file(staging_path(path));
        }
    }

    Result<void> stage(const std::string& path, std::span<const std::string_view> pieces) {
        if (is_device_or_pipe(path) || !real_path(path + "/.").empty()) {
            return Error(ErrorCode::Io, "cannot write ", Quoted{path}, ": it is not a plain file");
        }
        const int failure = write_beside_and_rename(staging_path(path), pieces);
        if (failure != 0) {
            return Error(ErrorCode::Io, "cannot write ", Quoted{path}, ": ",
                         std::string_view(system_error_text(failure)));
        }
        staged_.push_back(path);
        return {};
    }

    Result<void> finish(const std::string& path, std::span<const std::string_view> pieces) {
        if (!staged_.empty() && is_device_or_pipe(path)) {
            return Error(ErrorCode::Io, "cannot write other files beside ", Quoted{path}, ": it is not a plain file");
        }
        const Result<void> written = write_pieces(path, pieces);
        for (; written && !staged_.empty(); staged_.pop_back()) {
            if (const int failure = replace_file(staging_path(staged_.back()), staged_.back()); failure != 0) {
                return Error(ErrorCode::Io, "cannot write ", Quoted{staged_.back()}, ": ",
                             std::string_view(system_error_text(failure)));
            }
        }
        return written;
    }

private:
    static std::string staging_path(const std::string& path) { return path + ".onnxlite-partial"; }

    Vector<std::string> staged_;
};

}  // namespace onnxlite::detail

#endif
