// Writes a file so that it appears whole or not at all. Paths are UTF-8.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/core/result.hpp"
#include "onnxlite/platform/mapped_file.hpp"

#if ONNXLITE_HAS_OS

#include <span>
#include <string>

namespace onnxlite {
namespace detail {

inline int write_beside_and_rename(const std::string& path, std::span<const std::string_view> pieces) {
    constexpr int most_attempts = 1000;
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
        const std::string partial = folder_of(path) + ".onnxlite-partial-" + std::to_string(attempt);
        int failure = write_to_file(partial, true, pieces);
        if (failure == file_exists_code) {
            continue;
        }
        failure = failure != 0 ? failure : replace_file(partial, path);
        if (failure != 0) {
            remove_file(partial);
        }
        return failure;
    }
    return file_exists_code;
}

/// Writes the pieces one after another, so that large data need not be joined first.
inline Result<void> write_pieces(std::string_view path, std::span<const std::string_view> pieces) {
    const std::string named(path);
    int failure = 0;
    if (is_device_or_pipe(named)) {
        failure = write_to_file(named, false, pieces);
    } else {
        const std::string linked = real_path(named);
        failure = write_beside_and_rename(linked.empty() ? named : linked, pieces);
    }
    if (failure != 0) {
        const std::string reason = system_error_text(failure);
        return Error(ErrorCode::Io, "cannot write ", Quoted{path}, ": ", std::string_view(reason));
    }
    return {};
}

}  // namespace detail

/// If this fails, a file that was at `path` is left as it was. Whoever has that file mapped keeps its old bytes.
inline Result<void> write_file(std::string_view path, std::string_view bytes) {
    return detail::guard_allocations<void>([&] { return detail::write_pieces(path, {&bytes, 1}); });
}

}  // namespace onnxlite

#endif
