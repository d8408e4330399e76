// Reads a whole file into memory of our own, which later changes to the file do not reach. Paths are UTF-8.
#pragma once

#include "onnxlite/core/buffer.hpp"
#include "onnxlite/platform/mapped_file.hpp"

#if ONNXLITE_HAS_OS

namespace onnxlite::detail {

inline Result<Buffer> buffer_for_file(const std::string& path, uint64_t size) {
    Buffer buffer = Buffer::allocate(size);
    if (!buffer) {
        return Error(ErrorCode::OutOfMemory, "cannot allocate ", size, " bytes of memory to read ", Quoted{path});
    }
    return buffer;
}

#if defined(_WIN32)

/// The buffer's capacity is the file's size. Windows lets nobody shorten a file while it is mapped.
inline Result<Buffer> read_whole_file(const std::string& path) {
    const Result<std::unique_ptr<MappedFile>> file = MappedFile::open(path);
    if (!file) {
        return file.error();
    }
    const std::string_view bytes = (*file)->bytes();
    Result<Buffer> buffer = buffer_for_file(path, bytes.size());
    if (buffer) {
        bytes.copy(reinterpret_cast<char*>(buffer->data()), bytes.size());
    }
    return buffer;
}

#else

ONNXLITE_COLD inline Result<Buffer> read_whole_descriptor(int descriptor, const std::string& path) {
    constexpr size_t most_per_call = size_t{1} << 30;  // macOS refuses 2 GiB.
    struct stat status{};
    if (::fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        const char* reason = S_ISDIR(status.st_mode) ? "it is a directory" : "it is not a regular file";
        return Error(ErrorCode::Io, "cannot open ", Quoted{path}, ": ", reason);
    }
    Result<Buffer> buffer = buffer_for_file(path, static_cast<uint64_t>(status.st_size));
    for (size_t done = 0; buffer && done < buffer->capacity();) {
        const size_t rest = buffer->capacity() - done;
        const ssize_t count = ::read(descriptor, buffer->data() + done, rest < most_per_call ? rest : most_per_call);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            const char* reason = count == 0 ? "it became shorter meanwhile" : std::strerror(errno);
            return Error(ErrorCode::Io, "cannot read ", Quoted{path}, ": ", reason);
        }
        done += count > 0 ? static_cast<size_t>(count) : 0;
    }
    return buffer;
}

/// The buffer's capacity is the file's size.
ONNXLITE_COLD inline Result<Buffer> read_whole_file(const std::string& path) {
    // Without O_NONBLOCK, opening a named pipe waits for a writer.
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return Error(ErrorCode::Io, "cannot open ", Quoted{path}, ": ", std::strerror(errno));
    }
    Result<Buffer> buffer = read_whole_descriptor(descriptor, path);
    ::close(descriptor);
    return buffer;
}

#endif

}  // namespace onnxlite::detail

#endif
