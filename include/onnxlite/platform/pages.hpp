// Gives the pages under large buffers back to the system.
#pragma once

#include "onnxlite/core/buffer.hpp"

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

#ifdef __GLIBC__
// <malloc.h> would also give the user macros such as M_KEEP.
extern "C" int malloc_trim(size_t pad) noexcept;  // NOLINT(readability-redundant-declaration)
#endif

namespace onnxlite::detail {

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
