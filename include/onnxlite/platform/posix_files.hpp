// Reading files and folders, for Linux, macOS and their kin. This file defines what each operation means;
// windows_files.hpp matches it. Paths are UTF-8, and an `int` result is the system's error code, or 0.
#pragma once

#include "onnxlite/core/vector.hpp"
#include "onnxlite/platform/file_stamp.hpp"

#if ONNXLITE_HAS_OS && !defined(_WIN32)

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <utility>

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace onnxlite::detail {

inline constexpr std::string_view path_separators = "/";
inline constexpr size_t most_bytes_per_call = size_t{1} << 30;  // macOS refuses 2 GiB.

inline std::string system_error_text(int code) {
    return std::strerror(code);
}

inline FileStamp stamp_from(const struct stat& status) {
    const auto nanoseconds = [](const timespec& time) {
        return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(time.tv_nsec);
    };
    FileStamp stamp{true, S_ISREG(status.st_mode), S_ISDIR(status.st_mode)};
    stamp.device = static_cast<uint64_t>(status.st_dev);
    stamp.index = status.st_ino;
    stamp.size = static_cast<uint64_t>(status.st_size);
#ifdef __APPLE__
    stamp.written = nanoseconds(status.st_mtimespec);
    stamp.touched = nanoseconds(status.st_ctimespec);
#else
    stamp.written = nanoseconds(status.st_mtim);
    stamp.touched = nanoseconds(status.st_ctim);
#endif
    stamp.standing = uint64_t{status.st_nlink} << 48 ^ uint64_t { status.st_mode } << 32 ^ status.st_uid ^
                     uint64_t { status.st_gid } << 16;
    return stamp;
}

/// Of the file that `path` leads to.
inline FileStamp stamp_of(const std::string& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 ? stamp_from(status) : FileStamp();
}

/// Stays with its file when that is renamed or deleted.
class OpenFile {
public:
    OpenFile() = default;
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile() { close(); }

    int open_to_read(const std::string& path) {
        return open(path, O_RDONLY | O_NONBLOCK);  // Otherwise opening a named pipe waits for a writer.
    }

    int open(const std::string& path, int flags) {
        close();
        descriptor_ = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
        return is_open() ? 0 : errno;
    }

    void close() {
        if (is_open()) {
            ::close(std::exchange(descriptor_, -1));
        }
    }

    bool is_open() const { return descriptor_ >= 0; }
    int descriptor() const { return descriptor_; }

    FileStamp stamp() const {
        struct stat status{};
        return ::fstat(descriptor_, &status) == 0 ? stamp_from(status) : FileStamp();
    }

    /// The mapping outlives this object, until `unmap_file`.
    int map(size_t size, std::string_view& bytes) const {
        const void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor_, 0);
        if (address == MAP_FAILED) {
            return errno;
        }
        bytes = {static_cast<const char*>(address), size};
        return 0;
    }

    /// Gives -1 if the file ends before. Several threads may read at once.
    int read(uint64_t offset, size_t size, std::byte* to) const {
        for (size_t done = 0; done < size;) {
            const size_t wanted = size - done < most_bytes_per_call ? size - done : most_bytes_per_call;
            const ssize_t count = ::pread(descriptor_, to + done, wanted, static_cast<off_t>(offset + done));
            if (count == 0 || (count < 0 && errno != EINTR)) {
                return count == 0 ? -1 : errno;
            }
            done += count > 0 ? static_cast<size_t>(count) : 0;
        }
        return 0;
    }

private:
    int descriptor_ = -1;
};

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

/// Also true for a link that leads nowhere.
inline bool is_name_taken(const std::string& path) {
    struct stat status{};
    return ::lstat(path.c_str(), &status) == 0;
}

/// Adds the names in a folder, which ends in a separator, apart from "." and "..". False if it cannot be read.
ONNXLITE_LAZY bool list_folder(const std::string& folder, Vector<std::string>& names) {
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()),
                                                      [](DIR* open) { return ::closedir(open); });
    while (const dirent* entry = listing ? ::readdir(listing.get()) : nullptr) {
        if (const std::string name = entry->d_name; name != "." && name != "..") {
            names.push_back(name);
        }
    }
    return listing != nullptr;
}

}  // namespace onnxlite::detail

#endif
