// The operations on files, for Linux, macOS and their kin. This file defines what each means; windows_files.hpp
// matches it. Paths are UTF-8, and an `int` result is the system's error code, or 0.
#pragma once

#include "onnxlite/core/config.hpp"

#if ONNXLITE_HAS_OS && !defined(_WIN32)

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace onnxlite::detail {

inline constexpr std::string_view path_separators = "/";
inline constexpr int file_exists_code = EEXIST;

inline std::string system_error_text(int code) {
    return std::strerror(code);
}

/// Returns the reason of a failure, or nothing. An empty file leaves `bytes` alone.
ONNXLITE_COLD inline std::string map_file(const std::string& path, std::string_view& bytes) {
    // Without O_NONBLOCK, opening a named pipe waits for a writer.
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return system_error_text(errno);
    }
    std::string reason;
    struct stat status{};
    if (::fstat(descriptor, &status) != 0) {
        reason = system_error_text(errno);
    } else if (!S_ISREG(status.st_mode)) {
        reason = S_ISDIR(status.st_mode) ? "it is a directory" : "it is not a regular file";
    } else if (!std::in_range<size_t>(status.st_size)) {
        reason = "it is larger than the address space";
    } else if (status.st_size > 0) {
        const auto size = static_cast<size_t>(status.st_size);
        const void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (address == MAP_FAILED) {
            reason = system_error_text(errno);
        } else {
            bytes = {static_cast<const char*>(address), size};
        }
    }
    ::close(descriptor);
    return reason;
}

inline void unmap_file(std::string_view bytes) {
    ::munmap(const_cast<char*>(bytes.data()), bytes.size());
}

/// Lets the system take back the pages under a part of a mapping. They come back when read again.
inline void release_mapped_pages([[maybe_unused]] std::string_view part) {
#ifndef __EMSCRIPTEN__  // There a mapping is a copy.
    const size_t slack = reinterpret_cast<uintptr_t>(part.data()) % static_cast<size_t>(::sysconf(_SC_PAGESIZE));
    ::madvise(const_cast<char*>(part.data() - slack), part.size() + slack, MADV_DONTNEED);
#endif
}

/// The absolute path with links followed, or empty if there is no such file.
inline std::string real_path(const std::string& path) {
    const std::unique_ptr<char, void (*)(void*)> resolved(::realpath(path.c_str(), nullptr), std::free);
    return resolved ? resolved.get() : "";
}

inline bool is_device_or_pipe(const std::string& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/// Writes the pieces to a device, or to a file that it creates: one that exists gives `file_exists_code`.
inline int write_to_file(const std::string& path, bool is_new, std::span<const std::string_view> pieces) {
    std::FILE* stream = std::fopen(path.c_str(), is_new ? "wbx" : "wb");
    if (stream == nullptr) {
        return errno;
    }
    int failure = 0;
    for (const std::string_view piece : pieces) {
        if (failure == 0 && !piece.empty() && std::fwrite(piece.data(), 1, piece.size(), stream) != piece.size()) {
            failure = errno;
        }
    }
    return std::fclose(stream) != 0 && failure == 0 ? errno : failure;
}

inline void remove_file(const std::string& path) {
    ::unlink(path.c_str());
}

/// The new file takes over the permissions of the old one. Whoever has the old one mapped keeps its bytes.
inline int replace_file(const std::string& from, const std::string& to) {
    struct stat status{};
    if (::stat(to.c_str(), &status) == 0) {
        ::chmod(from.c_str(), status.st_mode & 0777);
    }
    return std::rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
}

}  // namespace onnxlite::detail

#endif
