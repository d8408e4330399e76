// A read-only file mapping, and the folder that a file lies in. Paths are UTF-8.
#pragma once

#include "onnxlite/core/result.hpp"
#include "onnxlite/platform/posix_files.hpp"
#include "onnxlite/platform/windows_files.hpp"

#if ONNXLITE_HAS_OS

#include <memory>
#include <string>

namespace onnxlite::detail {

class MappedFile {
public:
    MappedFile() = default;
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;

    ~MappedFile() {
        if (!bytes_.empty()) {
            unmap_file(bytes_);
        }
    }

    static Result<std::unique_ptr<MappedFile>> open(const std::string& path) {
        auto file = std::make_unique<MappedFile>();
        if (const std::string reason = map_file(path, file->bytes_); !reason.empty()) {
            return Error(ErrorCode::Io, "cannot open ", Quoted{path}, ": ", std::string_view(reason));
        }
        return file;
    }

    std::string_view bytes() const { return bytes_; }

    /// Lets the system take back the pages of `part`, if it lies in this file. They come back when read again.
    void release_pages(std::string_view part) const {
        const size_t offset = reinterpret_cast<uintptr_t>(part.data()) - reinterpret_cast<uintptr_t>(bytes_.data());
        if (offset < bytes_.size()) {
            release_mapped_pages(part);
        }
    }

private:
    std::string_view bytes_;
};

/// The folder of `path` with its final separator, or "./".
inline std::string folder_of(const std::string& path) {
    const size_t separator = path.find_last_of(path_separators);
    return separator == std::string::npos ? "./" : path.substr(0, separator + 1);
}

/// `path` with its folder made absolute. A link in the last part is not followed.
ONNXLITE_COLD inline std::string anchored(const std::string& path) {
    const std::string folder = folder_of(path);
    return real_path(folder) + "/" + path.substr(path.starts_with(folder) ? folder.size() : 0);
}

}  // namespace onnxlite::detail

#endif
