// Workers on threads that the application owns.
#pragma once

#include "onnxlite/core/config.hpp"

#if ONNXLITE_HAS_OS

#include <functional>

#include "onnxlite/platform/shared_tasks.hpp"

namespace onnxlite::detail {

/// The application sees one task for each worker, however many tasks a kernel has.
ONNXLITE_LAZY
class CallersPool {
public:
    using ParallelFor = std::function<void(int count, const std::function<void(int)>& task)>;

    /// `parallel_for` must outlive every run.
    CallersPool(int threads, const ParallelFor& parallel_for) : tasks_(threads), parallel_for_(parallel_for) {}

    CallersPool(const CallersPool&) = delete;
    CallersPool& operator=(const CallersPool&) = delete;

    Workers workers() {
        const auto launch = [](void* pool, int64_t tasks, Workers::Task task, const void* closure) {
            static_cast<CallersPool*>(pool)->run(tasks, task, closure);
        };
        return {tasks_.workers(), this, launch};
    }

private:
    void run(int64_t tasks, Workers::Task task, const void* closure) {
        tasks_.deal(tasks, task, closure);
        parallel_for_(tasks < tasks_.workers() ? static_cast<int>(tasks) : tasks_.workers(), work_);
        tasks_.take(0);  // Nothing is left, unless the pool dropped its tasks.
    }

    void work(int worker) {
        const uint32_t own_control = read_float_control();
        write_float_control(tasks_.float_control());
        tasks_.take(worker);
        write_float_control(own_control);
    }

    SharedTasks tasks_;
    const ParallelFor& parallel_for_;
    std::function<void(int)> work_ = [this](int worker) { work(worker); };
};

}  // namespace onnxlite::detail

#endif
