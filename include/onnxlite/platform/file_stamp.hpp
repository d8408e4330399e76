// What the system records of a file, from which one can tell whether it is still the same.
#pragma once

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

struct FileStamp {
    bool exists = false;
    bool is_regular = false;
    bool is_folder = false;
    uint64_t device = 0;
    uint64_t index = 0;
    uint64_t size = 0;
    uint64_t written = 0;   ///< When its bytes last changed, unless a program has set that time.
    uint64_t touched = 0;   ///< When anything about it last changed. No program can set this one.
    uint64_t standing = 0;  ///< Its permissions, its owner and the number of its names, as one number.

    bool is_same_file(const FileStamp& other) const {
        return exists && other.exists && device == other.device && index == other.index;
    }
};

}  // namespace onnxlite::detail
