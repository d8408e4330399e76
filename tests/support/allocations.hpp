// What the `operator new` of tests/exec/memory_test.cpp counts, for every test of that program.
#pragma once

#include <atomic>
#include <cstdint>

namespace onnxlite::test {

inline std::atomic<long> allocations = 0;
inline std::atomic<int64_t> allocated_bytes = 0;  ///< Those that have not been freed.

/// The allocations that `body` makes, or -1 if it returns false.
long allocations_in(const auto& body) {
    const long before = allocations;
    return body() ? allocations - before : -1;
}

}  // namespace onnxlite::test
