// Asks the system for large pages.
#pragma once

#include "onnxlite/core/config.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace onnxlite::detail {

/// For fresh memory that will be written from end to end: it then takes a fault for each 2 MB and not for each 4 KB,
/// and is quicker to stream. Only a hint, and only whole large pages inside the range are affected.
inline void prefer_large_pages([[maybe_unused]] std::byte* memory, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
    constexpr size_t large_page = size_t{1} << 21;
    const size_t skipped = (large_page - reinterpret_cast<uintptr_t>(memory) % large_page) % large_page;
    if (bytes >= skipped + large_page) {
        ::madvise(memory + skipped, (bytes - skipped) / large_page * large_page, MADV_HUGEPAGE);
    }
#endif
}

}  // namespace onnxlite::detail
