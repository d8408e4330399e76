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

}  // namespace onnxlite::detail
