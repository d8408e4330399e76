// Keeps a worker off the processor of the thread that it helps.
#pragma once

#include "onnxlite/platform/clock.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace onnxlite::detail {

/// -1 where the system does not say.
inline int current_processor() {
#ifdef __linux__
    return ::sched_getcpu();
#else
    return -1;
#endif
}

/// Linux may start or wake a thread on the processor of the one that woke it. A worker that waits by yielding looks
/// almost idle there, so it can stay for a tenth of a second, and help with nothing, while another processor sleeps.
class ProcessorChange {
public:
    /// Moves the calling thread if it is on `taken`, and leaves it free to run wherever it could before.
    void leave(int taken) {
        if (taken >= 0 && taken == current_processor()) {
            move_from(taken);
        }
    }

private:
    ONNXLITE_COLD void move_from([[maybe_unused]] int taken) {
        constexpr double pause = 0.002;  // If every processor is busy, moving gains nothing.
        if (steady_seconds() < next_try_) {
            return;
        }
        next_try_ = steady_seconds() + pause;
#ifdef __linux__
        if (cpu_set_t allowed; ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1) {
            cpu_set_t others = allowed;
            CPU_CLR(static_cast<size_t>(taken), &others);
            ::sched_setaffinity(0, sizeof others, &others);
            ::sched_setaffinity(0, sizeof allowed, &allowed);
        }
#endif
    }

    double next_try_ = 0;
};

}  // namespace onnxlite::detail
