// Large buffers in large pages: filling one takes a single page fault where small pages take 512.
#pragma once

#include "onnxlite/core/buffer.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace onnxlite::detail {

/// Like Buffer::allocate. Only the huge pages that the buffer fills are asked for, and the system may decline.
inline Buffer allocate_in_huge_pages(uint64_t bytes) {
#ifdef MADV_HUGEPAGE
    constexpr size_t huge_page = size_t{1} << 21;
    if (bytes >= huge_page) {
        Buffer buffer(BufferHeader::create(bytes, huge_page));
        if (buffer) {
            ::madvise(buffer.data(), buffer.capacity() / huge_page * huge_page, MADV_HUGEPAGE);
        }
        return buffer;
    }
#endif
    return Buffer::allocate(bytes);
}

}  // namespace onnxlite::detail
