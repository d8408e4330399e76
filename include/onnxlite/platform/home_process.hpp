// Tells what a child process has inherited through `fork` from what it has made itself.
#pragma once

#include "onnxlite/core/config.hpp"

#if ONNXLITE_HAS_OS

#include <atomic>

#if !defined(_WIN32) && !defined(__EMSCRIPTEN__)
#define ONNXLITE_CAN_FORK
#include <pthread.h>
#endif

namespace onnxlite::detail {

/// Remembers the process that made it.
ONNXLITE_LAZY
class HomeProcess {
public:
    HomeProcess() {
#ifdef ONNXLITE_CAN_FORK
        [[maybe_unused]] static const int once = ::pthread_atfork(nullptr, nullptr, [] { ++forks; });
#endif
    }

    bool is_left() const { return forks_seen_ != forks; }

private:
    // Between the first process and this one. Reading it takes no system call, as getpid would.
    static inline std::atomic<unsigned> forks = 0;

    unsigned forks_seen_ = forks;
};

}  // namespace onnxlite::detail

#endif
