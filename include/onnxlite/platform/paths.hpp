// The parts of a path. Paths are UTF-8.
#pragma once

#include "onnxlite/platform/posix_files.hpp"
#include "onnxlite/platform/windows_files.hpp"

#if ONNXLITE_HAS_OS

namespace onnxlite::detail {

/// The folder of `path` with its final separator, or "./".
inline std::string folder_of(const std::string& path) {
    const size_t separator = path.find_last_of(path_separators);
    return separator == std::string::npos ? "./" : path.substr(0, separator + 1);
}

inline std::string file_name_of(const std::string& path) {
    return path.substr(path.find_last_of(path_separators) + 1);
}

/// `path` with its folder made absolute, if that exists. A link in the last part is not followed.
ONNXLITE_COLD inline std::string anchored(const std::string& path) {
    const std::string folder = real_path(folder_of(path));
    if (folder.empty()) {
        return path;
    }
    return (folder_of(folder) == folder ? folder : folder + path_separators.back()) + file_name_of(path);
}

}  // namespace onnxlite::detail

#endif
