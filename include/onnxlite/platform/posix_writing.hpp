// Writing files, for Linux, macOS and their kin. This file defines what each operation means; windows_writing.hpp
// matches it. Paths are UTF-8, and an `int` result is the system's error code, or 0.
#pragma once

#include "onnxlite/platform/paths.hpp"

#if ONNXLITE_HAS_OS && !defined(_WIN32)

#include <cstdio>
#include <span>

#include <sys/file.h>

namespace onnxlite::detail {

inline int write_bytes(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor, bytes.data(), bytes.substr(0, most_bytes_per_call).size());
        if (count < 0 && errno != EINTR) {
            return errno;
        }
        bytes.remove_prefix(count > 0 ? static_cast<size_t>(count) : 0);
    }
    return 0;
}

/// Joins small pieces, of which a model has several for each node.
ONNXLITE_LAZY int write_all(int descriptor, std::span<const std::string_view> pieces) {
    constexpr size_t batch_bytes = 65536;
    std::string batch;
    for (const std::string_view piece : pieces) {
        if (batch.size() + piece.size() <= batch_bytes) {
            batch += piece;
            continue;
        }
        for (const std::string_view bytes : {std::string_view(batch), piece}) {
            if (const int failure = write_bytes(descriptor, bytes); failure != 0) {
                return failure;
            }
        }
        batch.clear();
    }
    return write_bytes(descriptor, batch);
}

/// The descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, or -1.
ONNXLITE_LAZY int descriptor_named(std::string path) {
    constexpr int most_links = 40;
    for (int link = 0; link < most_links; ++link) {
        const std::string folder = real_path(folder_of(path));
        const std::string name = file_name_of(path);
        const bool is_number = !name.empty() && name.size() < 9 && name.find_first_not_of("0123456789") == name.npos;
        if (is_number && (folder == "/dev/fd" || (!folder.empty() && folder == real_path("/proc/self/fd")))) {
            return std::stoi(name);
        }
        std::string target(4096, '\0');
        const ssize_t length = ::readlink(path.c_str(), target.data(), target.size());
        if (length <= 0) {
            break;
        }
        target.resize(static_cast<size_t>(length));
        path = target[0] == '/' ? target : folder_of(path).append(target);
    }
    return -1;
}

/// A device, a pipe or an open descriptor: it takes bytes as they come, and cannot be replaced.
ONNXLITE_LAZY bool is_stream(const std::string& path) {
    const FileStamp stamp = stamp_of(path);
    return (stamp.exists && !stamp.is_regular && !stamp.is_folder) || descriptor_named(path) >= 0;
}

ONNXLITE_LAZY int write_to_stream(const std::string& path, std::span<const std::string_view> pieces) {
    // Opening it anew would start at the beginning of a file that the shell appends to, and fails for a socket.
    if (const int descriptor = descriptor_named(path); descriptor >= 0) {
        return write_all(descriptor, pieces);
    }
    OpenFile stream;
    const int failure = stream.open(path, O_WRONLY | O_NOCTTY);
    return failure != 0 ? failure : write_all(stream.descriptor(), pieces);
}

inline void remove_file(const std::string& path) {
    ::unlink(path.c_str());
}

/// A file that is complete and on the disk before it gets its name. Until then it has no name, where the system
/// allows that, so a process that is killed leaves nothing. Elsewhere it has a hidden one, and is locked while its
/// writer lives: the next file that is staged in that folder removes those that are not.
ONNXLITE_LAZY
class StagedFile {
public:
    StagedFile() = default;
    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;

    ~StagedFile() {
        if (!partial_.empty()) {
            remove_file(partial_);
        }
    }

    /// The file is made in the folder of `like`, and gets the owner and the permissions of that file if it exists.
    int write(const std::string& like, std::span<const std::string_view> pieces) {
        folder_ = folder_of(like);
        remove_abandoned();
        int failure =
            open_without_name() ? 0 : take_partial_name([&](const std::string& name) { return open_as(name); });
        if (failure == 0) {
            take_permissions(like);
            failure = write_all(file_.descriptor(), pieces);
        }
        return failure != 0 ? failure : sync(file_);
    }

    /// Gives the file a name that must be free, and leaves it staged. Some file systems cannot.
    int link_as(const std::string& path) const {
        const std::string from = partial_.empty() ? descriptor_path() : partial_;
        if (::linkat(AT_FDCWD, from.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) != 0) {
            return errno;
        }
        sync_folder();
        return 0;
    }

    /// Gives the file its last name, which must be free.
    int create(const std::string& path) {
        const int failure = link_as(path);
        return failure == 0 || is_name_taken(path) ? failure : replace(path);
    }

    /// Gives the file its last name. A link of that name is replaced, not followed, and whoever has the old file open
    /// or mapped keeps its bytes.
    int replace(const std::string& path) {
        if (partial_.empty()) {
            int failure = link_as(path);
            if (failure != EEXIST) {
                return failure;
            }
            failure = take_partial_name([&](const std::string& name) { return link_as(name); });
            if (failure != 0) {
                return failure;
            }
        }
        if (std::rename(partial_.c_str(), path.c_str()) != 0) {
            return errno;
        }
        partial_.clear();
        sync_folder();
        return 0;
    }

private:
    static constexpr int most_writers = 1000;

    std::string partial_name(int slot) const { return folder_ + ".onnxlite-partial-" + std::to_string(slot); }
    std::string descriptor_path() const { return "/proc/self/fd/" + std::to_string(file_.descriptor()); }

    static int lock(const OpenFile& file) { return ::flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0 ? 0 : errno; }

    /// Some file systems have no such call.
    static int sync(const OpenFile& file) {
#ifdef F_FULLFSYNC  // On macOS, fsync leaves the bytes in the drive's cache.
        if (::fcntl(file.descriptor(), F_FULLFSYNC) == 0) {
            return 0;
        }
#endif
        return ::fsync(file.descriptor()) == 0 || errno == EINVAL || errno == ENOTSUP ? 0 : errno;
    }

    /// The name is in place whether or not this works.
    void sync_folder() const {
        if (OpenFile folder; folder.open_to_read(folder_) == 0) {
            sync(folder);
        }
    }

    void remove_abandoned() const {
        OpenFile other;
        for (int slot = 0; slot < most_writers && other.open_to_read(partial_name(slot)) == 0; ++slot) {
            if (lock(other) == 0 && other.stamp().is_same_file(stamp_of(partial_name(slot)))) {
                remove_file(partial_name(slot));
            }
        }
    }

    bool open_without_name() {
#if defined(O_TMPFILE) && defined(__linux__) && !defined(__ANDROID__)  // Android forbids apps to make links.
        return file_.open(folder_, O_TMPFILE | O_WRONLY) == 0 && lock(file_) == 0 && stamp_of(descriptor_path()).exists;
#else
        return false;
#endif
    }

    int open_as(const std::string& name) {
        const int failure = file_.open(name, O_WRONLY | O_CREAT | O_EXCL);
        // Before it is locked, another writer may take it for abandoned.
        const bool is_lost =
            failure == 0 && (lock(file_) == EWOULDBLOCK || !file_.stamp().is_same_file(stamp_of(name)));
        return is_lost ? EEXIST : failure;
    }

    int take_partial_name(const auto& take) {
        int failure = EEXIST;
        for (int slot = 0; slot < most_writers && failure == EEXIST; ++slot) {
            std::string name = partial_name(slot);
            failure = take(name);
            if (failure == 0) {
                partial_ = std::move(name);
            }
        }
        return failure;
    }

    void take_permissions(const std::string& like) const {
        if (struct stat status{}; ::stat(like.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
            // Only root may give a file away. For others it stays their own.
            [[maybe_unused]] const int is_refused = ::fchown(file_.descriptor(), status.st_uid, status.st_gid);
            ::fchmod(file_.descriptor(), status.st_mode & 0777);
        }
    }

    OpenFile file_;
    std::string folder_;
    std::string partial_;  // Empty while the file has no hidden name.
};

}  // namespace onnxlite::detail

#endif
