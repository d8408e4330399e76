// Reads a file into memory of our own, which later changes to the file do not reach. Paths are UTF-8.
#pragma once

#include "onnxlite/core/buffer.hpp"
#include "onnxlite/core/result.hpp"
#include "onnxlite/platform/paths.hpp"

#if ONNXLITE_HAS_OS

namespace onnxlite::detail {

ONNXLITE_COLD inline Error file_error(const char* verb, std::string_view path, std::string_view reason) {
    return Error(ErrorCode::Io, "cannot ", verb, " ", Quoted{path}, ": ", reason);
}

ONNXLITE_COLD inline Error read_error(const std::string& path, int failure) {
    return file_error("read", path, failure < 0 ? "it has changed meanwhile" : system_error_text(failure));
}

ONNXLITE_COLD inline Result<FileStamp> open_regular_file(const std::string& path, OpenFile& file) {
    const int failure = file.open_to_read(path);
    const FileStamp stamp = failure == 0 ? file.stamp() : stamp_of(path);
    if (stamp.exists && !stamp.is_regular) {
        return file_error("open", path, stamp.is_folder ? "it is a directory" : "it is not a regular file");
    }
    if (failure != 0) {
        return file_error("open", path, system_error_text(failure));
    }
    if (!std::in_range<size_t>(stamp.size)) {
        return file_error("open", path, "it is larger than the address space");
    }
    return stamp;
}

/// The buffer's capacity is the file's size.
ONNXLITE_COLD inline Result<Buffer> read_whole_file(const std::string& path) {
    OpenFile file;
    const Result<FileStamp> stamp = open_regular_file(path, file);
    if (!stamp) {
        return stamp.error();
    }
    Buffer buffer = Buffer::allocate(stamp->size);
    if (!buffer) {
        return Error(ErrorCode::OutOfMemory, "cannot allocate ", stamp->size, " bytes of memory to read ",
                     Quoted{path});
    }
    const int failure = file.read(0, buffer.capacity(), buffer.data());
    if (failure != 0 || file.stamp().written != stamp->written) {
        return read_error(path, failure != 0 ? failure : -1);
    }
    return buffer;
}

}  // namespace onnxlite::detail

#endif
