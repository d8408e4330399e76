// A read-only file mapping. Paths are UTF-8.
#pragma once

#include "onnxlite/core/result.hpp"

#if ONNXLITE_HAS_OS

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string>

#if !defined(_WIN32)
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace onnxlite::detail {

/// Where files cannot be mapped, it holds a copy of the file.
class MappedFile {
public:
    MappedFile() = default;
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;
    ~MappedFile() { unmap(); }

    static Result<std::unique_ptr<MappedFile>> open(const std::string& path) {
        auto file = std::make_unique<MappedFile>();
        if (const char* reason = file->map(path)) {
            return Error(ErrorCode::Io, "cannot open ", Quoted{path}, ": ", reason);
        }
        return file;
    }

    std::string_view bytes() const { return bytes_; }

    /// Lets the system take back the pages of `part`, if it lies in this file. They come back when read again.
    void release_pages(std::string_view part) const;

private:
    /// Returns the reason of a failure, or null.
    const char* map(const std::string& path);
    void unmap();

    std::string_view bytes_;
    std::string copy_;
};

#if defined(_WIN32)

inline const char* MappedFile::map(const std::string& path) {
    std::FILE* stream = std::fopen(path.c_str(), "rb");
    if (stream == nullptr) {
        return std::strerror(errno);
    }
    char block[16384];
    while (const size_t count = std::fread(block, 1, sizeof block, stream)) {
        copy_.append(block, count);
    }
    const bool failed = std::ferror(stream) != 0;
    std::fclose(stream);
    bytes_ = copy_;
    return failed ? "read error" : nullptr;
}

inline void MappedFile::unmap() {}

inline void MappedFile::release_pages(std::string_view) const {}

inline std::string real_path(const std::string& path) {
    const std::unique_ptr<char, void (*)(void*)> resolved(_fullpath(nullptr, path.c_str(), 0), std::free);
    return resolved ? resolved.get() : "";
}

#else

inline const char* MappedFile::map(const std::string& path) {
    // Without O_NONBLOCK, opening a named pipe waits for a writer.
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return std::strerror(errno);
    }
    const char* reason = nullptr;
    struct stat status{};
    if (::fstat(descriptor, &status) != 0) {
        reason = std::strerror(errno);
    } else if (!S_ISREG(status.st_mode)) {
        reason = S_ISDIR(status.st_mode) ? "it is a directory" : "it is not a regular file";
    } else if (status.st_size > 0) {
        const auto size = static_cast<size_t>(status.st_size);
        void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (address == MAP_FAILED) {
            reason = std::strerror(errno);
        } else {
            bytes_ = {static_cast<const char*>(address), size};
        }
    }
    ::close(descriptor);
    return reason;
}

inline void MappedFile::unmap() {
    if (!bytes_.empty()) {
        ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
    }
}

inline void MappedFile::release_pages(std::string_view part) const {
    const size_t offset = reinterpret_cast<uintptr_t>(part.data()) - reinterpret_cast<uintptr_t>(bytes_.data());
    if (offset >= bytes_.size()) {
        return;
    }
    const size_t slack = offset % static_cast<size_t>(::sysconf(_SC_PAGESIZE));
    ::madvise(const_cast<char*>(part.data() - slack), part.size() + slack, MADV_DONTNEED);
}

/// The absolute path with links followed, or empty if there is no such file.
inline std::string real_path(const std::string& path) {
    const std::unique_ptr<char, void (*)(void*)> resolved(::realpath(path.c_str(), nullptr), std::free);
    return resolved ? resolved.get() : "";
}

#endif

/// The folder of `path` with its final separator, or "./".
inline std::string folder_of(const std::string& path) {
#if defined(_WIN32)
    const size_t separator = path.find_last_of("/\\");
#else
    const size_t separator = path.rfind('/');
#endif
    return separator == std::string::npos ? "./" : path.substr(0, separator + 1);
}

/// `path` with its folder made absolute. A link in the last part is not followed.
inline std::string anchored(const std::string& path) {
    const std::string folder = folder_of(path);
    return real_path(folder) + "/" + path.substr(path.starts_with(folder) ? folder.size() : 0);
}

}  // namespace onnxlite::detail

#endif
