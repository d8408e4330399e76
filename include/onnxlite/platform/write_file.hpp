// Writes a file so that it appears whole or not at all. Paths are UTF-8.
#pragma once

#include "onnxlite/core/result.hpp"

#if ONNXLITE_HAS_OS

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <span>
#include <string>

#include "onnxlite/platform/mapped_file.hpp"

#if !defined(_WIN32)
#include <sys/stat.h>
#endif

namespace onnxlite {
namespace detail {

/// Writes the pieces and closes the stream. Returns an errno, or 0.
inline int write_and_close(std::FILE* stream, std::span<const std::string_view> pieces) {
    int failure = 0;
    for (const std::string_view piece : pieces) {
        if (failure == 0 && !piece.empty() && std::fwrite(piece.data(), 1, piece.size(), stream) != piece.size()) {
            failure = errno;
        }
    }
    return std::fclose(stream) != 0 && failure == 0 ? errno : failure;
}

#if defined(_WIN32)

inline bool is_device_or_pipe(const std::string&) {
    return false;
}

/// rename() does not replace a file here, so the old one steps aside until the new one is in place.
inline int replace_file(const std::string& from, const std::string& to) {
    const std::string old = from + ".old";
    const bool moved = std::rename(to.c_str(), old.c_str()) == 0;
    const int failure = std::rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
    if (moved) {
        static_cast<void>(failure == 0 ? std::remove(old.c_str()) : std::rename(old.c_str(), to.c_str()));
    }
    return failure;
}

#else

inline bool is_device_or_pipe(const std::string& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/// The new file takes over the permissions of the old one.
inline int replace_file(const std::string& from, const std::string& to) {
    struct stat status{};
    if (::stat(to.c_str(), &status) == 0) {
        ::chmod(from.c_str(), status.st_mode & 0777);
    }
    return std::rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
}

#endif

inline int write_beside_and_rename(const std::string& path, std::span<const std::string_view> pieces) {
    constexpr int most_attempts = 1000;
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
        const std::string partial = folder_of(path) + ".onnxlite-partial-" + std::to_string(attempt);
        std::FILE* stream = std::fopen(partial.c_str(), "wbx");
        if (stream == nullptr && errno == EEXIST) {
            continue;
        }
        if (stream == nullptr) {
            return errno;
        }
        int failure = write_and_close(stream, pieces);
        failure = failure != 0 ? failure : replace_file(partial, path);
        if (failure != 0) {
            std::remove(partial.c_str());
        }
        return failure;
    }
    return EEXIST;
}

/// Writes the pieces one after another, so that large data need not be joined first.
inline Result<void> write_pieces(std::string_view path, std::span<const std::string_view> pieces) {
    const std::string named(path);
    int failure = 0;
    if (is_device_or_pipe(named)) {
        std::FILE* stream = std::fopen(named.c_str(), "wb");
        failure = stream != nullptr ? write_and_close(stream, pieces) : errno;
    } else {
        const std::string linked = real_path(named);
        failure = write_beside_and_rename(linked.empty() ? named : linked, pieces);
    }
    if (failure != 0) {
        return Error(ErrorCode::Io, "cannot write ", Quoted{path}, ": ", std::strerror(failure));
    }
    return {};
}

}  // namespace detail

/// If this fails, a file that was at `path` is left as it was. Whoever has that file mapped keeps its old bytes.
inline Result<void> write_file(std::string_view path, std::string_view bytes) {
    return detail::write_pieces(path, {&bytes, 1});
}

}  // namespace onnxlite

#endif
