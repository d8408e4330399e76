// Says whether the driver can still be asked to destroy an object.
#pragma once

#include <atomic>
#include <cstdlib>

#include "onnxlite/platform/home_process.hpp"

namespace onnxlite::detail::gpu {

/// A forked child must leave its parent's objects alone. So must a program that is ending: statics are destroyed from
/// the youngest on, so those of the driver are gone when a global executor has its turn. The system frees the rest.
class DriverLife {
public:
    /// Call it after the driver may have made statics of its own, so that the end is noticed before they go.
    static void watch_for_exit() {
        static_cast<void>(std::atexit([] { ++exits; }));
    }

    bool is_forked() const { return home_.is_left(); }
    bool is_over() const { return is_forked() || exits_seen_ != exits; }

private:
    // A count, since unloading a plug-in ends only the objects that are there at the time.
    static inline std::atomic<unsigned> exits = 0;

    HomeProcess<> home_;
    unsigned exits_seen_ = exits;
};

}  // namespace onnxlite::detail::gpu
