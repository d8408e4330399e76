// A hint to the processor's cache.
#pragma once

#include "onnxlite/platform/target.hpp"

#if !ONNXLITE_GNU && ONNXLITE_HAS_SSE2
#include <intrin.h>
#endif

namespace onnxlite::detail {

/// Asks for a cache line. Any address is allowed: nothing is read.
ONNXLITE_ALWAYS_INLINE void prefetch([[maybe_unused]] const void* address) {
#if ONNXLITE_GNU
    __builtin_prefetch(address);
#elif ONNXLITE_HAS_SSE2
    _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#endif
}

/// The same into the second-level cache, which can wait for more lines at once, `offset` bytes after `base`.
ONNXLITE_ALWAYS_INLINE void prefetch_far(const void* base, int64_t offset) {
    [[maybe_unused]] const auto* address =
        std::bit_cast<const char*>(std::bit_cast<uintptr_t>(base) + static_cast<uintptr_t>(offset));
#if ONNXLITE_GNU
    __builtin_prefetch(address, 0, 2);
#elif ONNXLITE_HAS_SSE2
    _mm_prefetch(address, _MM_HINT_T1);
#endif
}

}  // namespace onnxlite::detail
