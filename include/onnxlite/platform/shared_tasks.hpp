// Deals the tasks of one job out to workers.
#pragma once

#include <atomic>
#include <vector>

#include "onnxlite/platform/float_control.hpp"
#include "onnxlite/platform/workers.hpp"

namespace onnxlite::detail {

/// Each worker starts on its own consecutive share of the tasks, so that it meets the same rows in successive layers
/// and finds them in its cache, and then takes from the others. So any one worker finishes the job if it is alone.
class SharedTasks {
public:
    explicit SharedTasks(int workers) : shares_(static_cast<size_t>(workers > 1 ? workers : 1)) {}

    int workers() const { return static_cast<int>(shares_.size()); }

    /// That of the thread that dealt: a result must not depend on which thread computed it.
    uint32_t float_control() const { return float_control_; }

    /// While no worker is in `take`.
    void deal(int64_t tasks, Workers::Task task, const void* closure) {
        const auto count = static_cast<int64_t>(shares_.size());
        int64_t begin = 0;
        int64_t number = 0;
        for (Share& share : shares_) {
            share.next.store(begin, std::memory_order_relaxed);
            share.end = (++number * tasks + count - 1) / count;
            begin = share.end;
        }
        task_ = task;
        closure_ = closure;
        float_control_ = read_float_control();
    }

    /// Runs tasks until none is left to start.
    void take(int worker) {
        for (size_t turn = 0; turn < shares_.size(); ++turn) {
            Share& share = shares_[(static_cast<size_t>(worker) + turn) % shares_.size()];
            for (int64_t index = share.next++; index < share.end; index = share.next++) {
                task_(closure_, index, worker);
            }
        }
    }

private:
    struct alignas(64) Share {
        std::atomic<int64_t> next{0};
        int64_t end = 0;
    };

    Workers::Task task_ = nullptr;
    const void* closure_ = nullptr;
    uint32_t float_control_ = 0;
    std::vector<Share> shares_;
};

}  // namespace onnxlite::detail
