// Running out of memory is an error like any other.
#pragma once

#include <new>

#include "onnxlite/core/result.hpp"

namespace onnxlite::detail {

/// Turns a failed allocation into an error.
template <class T>
Result<T> guard_allocations(const auto& body) {
#if ONNXLITE_HAS_EXCEPTIONS
    try {
        return body();
    } catch (const std::bad_alloc&) {
        return Error(ErrorCode::OutOfMemory, "cannot allocate memory");
    }
#else
    return body();
#endif
}

}  // namespace onnxlite::detail
