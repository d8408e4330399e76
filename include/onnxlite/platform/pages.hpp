// The pages under large buffers: asking for large ones, and giving them back.
#pragma once

#include "onnxlite/core/buffer.hpp"
#include "onnxlite/platform/clock.hpp"

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

#ifdef __GLIBC__
// <malloc.h> would also give the user macros such as M_KEEP.
extern "C" int malloc_trim(size_t pad) noexcept;  // NOLINT(readability-redundant-declaration)
#endif

namespace onnxlite::detail {

inline constexpr size_t huge_page = size_t{1} << 21;

/// Like Buffer::allocate, but filling it takes a single page fault where small pages take 512. Only the huge pages that
/// the buffer fills are asked for, and the system may decline.
inline Buffer allocate_in_huge_pages(uint64_t bytes) {
#ifdef MADV_HUGEPAGE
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

/// Gets the pages for weights just before they are written. A huge page usually comes in a tenth of the time that its
/// small pages would take. But a virtual machine may have given its free ones back to the host, and then each takes ten
/// times as long as those. So this times them, and takes small pages once they turn out to be slow.
class PageFetcher {
public:
    /// For a part of a buffer from `allocate_in_huge_pages`. It changes no byte.
    ONNXLITE_COLD void fetch([[maybe_unused]] const Buffer& buffer, [[maybe_unused]] size_t offset,
                             [[maybe_unused]] size_t size) {
#if defined(__linux__) && defined(MADV_NOHUGEPAGE)
        constexpr int populate_write = 23;  // Headers before Linux 5.14 lack the name, and such kernels refuse it.
        constexpr double slow_seconds = 0.002;
        const size_t whole_pages = buffer.capacity() / huge_page * huge_page;
        for (size_t at = offset / huge_page * huge_page; at < offset + size && at < whole_pages; at += huge_page) {
            // One slow page may be another process's turn on the processor.
            if (slow_pages_ >= 2) {
                ::madvise(buffer.data(), whole_pages, MADV_NOHUGEPAGE);
            }
            const double start = steady_seconds();
            ::madvise(buffer.data() + at, huge_page, populate_write);
            slow_pages_ += steady_seconds() - start > slow_seconds ? 1 : 0;
        }
#else
        static_cast<void>(slow_pages_);
#endif
    }

private:
    int slow_pages_ = 0;
};

/// Call before freeing memory that should go back to the system. glibc keeps freed blocks of up to 32 MiB for itself.
inline void discard_pages([[maybe_unused]] std::byte* bytes, [[maybe_unused]] size_t size) {
#if defined(__linux__) && defined(MADV_DONTNEED)
    constexpr size_t worth_a_system_call = size_t{1} << 17;
    if (size >= worth_a_system_call) {
        const auto page = static_cast<size_t>(::sysconf(_SC_PAGESIZE));
        const size_t skipped = (page - reinterpret_cast<uintptr_t>(bytes) % page) % page;
        ::madvise(bytes + skipped, size > skipped ? (size - skipped) / page * page : 0, MADV_DONTNEED);
    }
#endif
}

/// Call after freeing many small blocks, which glibc would keep for itself.
inline void return_freed_memory() {
#ifdef __GLIBC__
    ::malloc_trim(0);
#endif
}

}  // namespace onnxlite::detail
