// Writes a file so that it appears whole or not at all. Paths are UTF-8.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/platform/posix_writing.hpp"
#include "onnxlite/platform/read_file.hpp"
#include "onnxlite/platform/windows_writing.hpp"

#if ONNXLITE_HAS_OS

namespace onnxlite {
namespace detail {

/// `failure` is the system's error code, or 0.
inline Result<void> write_outcome(std::string_view path, int failure) {
    return failure == 0 ? Result<void>() : file_error("write", path, system_error_text(failure));
}

ONNXLITE_LAZY int write_through_links(const std::string& path, std::span<const std::string_view> pieces) {
    if (is_stream(path)) {
        return write_to_stream(path, pieces);
    }
    const std::string linked = real_path(path);
    const std::string& target = linked.empty() ? path : linked;
    StagedFile file;
    const int failure = file.write(target, pieces);
    return failure != 0 ? failure : file.replace(target);
}

}  // namespace detail

/// If this fails or is interrupted, a file that was at `path` is left as it was. Whoever has that file mapped keeps its
/// old bytes. The new ones are on the disk when it returns.
ONNXLITE_LAZY Result<void> write_file(std::string_view path, std::string_view bytes) {
    return detail::guard_allocations<void>(
        [&] { return detail::write_outcome(path, detail::write_through_links(std::string(path), {&bytes, 1})); });
}

}  // namespace onnxlite

#endif
