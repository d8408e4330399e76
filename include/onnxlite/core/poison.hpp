// Tells AddressSanitizer which parts of our own blocks of memory are in use. Without it, all of this is nothing.
#pragma once

#include "onnxlite/core/config.hpp"

#if defined(__SANITIZE_ADDRESS__)
#define ONNXLITE_POISONS_MEMORY 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ONNXLITE_POISONS_MEMORY 1
#endif
#endif

#ifdef ONNXLITE_POISONS_MEMORY
#include <sanitizer/asan_interface.h>
#endif

namespace onnxlite::detail {

#ifdef ONNXLITE_POISONS_MEMORY

inline constexpr bool poisons_memory = true;

/// Any access to these bytes is then reported.
inline void poison(const void* bytes, size_t size) {
    __asan_poison_memory_region(bytes, size);
}

inline void unpoison(const void* bytes, size_t size) {
    __asan_unpoison_memory_region(bytes, size);
}

#else

inline constexpr bool poisons_memory = false;

inline void poison(const void* /*bytes*/, size_t /*size*/) {}
inline void unpoison(const void* /*bytes*/, size_t /*size*/) {}

#endif

}  // namespace onnxlite::detail
