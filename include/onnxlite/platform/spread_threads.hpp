// Keeps a worker off the processor of the thread that it helps. Linux may start or wake it there. A worker that waits
// by yielding looks almost idle, so it can then stay for a tenth of a second and help with nothing, while another
// processor sleeps.
#pragma once

#include "onnxlite/platform/clock.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace onnxlite::detail {

#ifdef __linux__

inline int current_processor() {
    return ::sched_getcpu();
}

/// While it lives, the calling thread does not run on that processor, unless it has no other.
class AvoidedProcessor {
public:
    ONNXLITE_COLD explicit AvoidedProcessor(int processor) {
        if (processor >= 0 && ::sched_getaffinity(0, sizeof allowed_, &allowed_) == 0 && CPU_COUNT(&allowed_) > 1) {
            others_ = allowed_;
            CPU_CLR(static_cast<size_t>(processor), &others_);
            is_avoided_ = ::sched_setaffinity(0, sizeof others_, &others_) == 0;
        }
    }

    /// What someone else has set meanwhile stays.
    ONNXLITE_COLD ~AvoidedProcessor() {
        if (cpu_set_t now; is_avoided_ && ::sched_getaffinity(0, sizeof now, &now) == 0 && CPU_EQUAL(&now, &others_)) {
            ::sched_setaffinity(0, sizeof allowed_, &allowed_);
        }
    }

    AvoidedProcessor(const AvoidedProcessor&) = delete;
    AvoidedProcessor& operator=(const AvoidedProcessor&) = delete;

private:
    cpu_set_t allowed_{};
    cpu_set_t others_{};
    bool is_avoided_ = false;
};

#else

/// The system does not say.
inline int current_processor() {
    return -1;
}

struct AvoidedProcessor {
    explicit AvoidedProcessor(int /*processor*/) {}
};

#endif

class ProcessorChange {
public:
    /// Moves the calling thread if it is on `taken`.
    void leave(int taken) {
        constexpr double pause = 0.002;  // If every processor is busy, moving gains nothing.
        if (taken >= 0 && taken == current_processor() && steady_seconds() >= next_try_) {
            next_try_ = steady_seconds() + pause;
            const AvoidedProcessor avoided(taken);
        }
    }

private:
    double next_try_ = 0;
};

}  // namespace onnxlite::detail
