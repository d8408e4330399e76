// The threads behind Workers.
#pragma once

#include "onnxlite/core/config.hpp"

#if ONNXLITE_HAS_OS

#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "onnxlite/platform/cpu.hpp"
#include "onnxlite/platform/home_process.hpp"
#include "onnxlite/platform/shared_tasks.hpp"
#include "onnxlite/platform/spread_threads.hpp"

namespace onnxlite::detail {

// Without -pthread, Emscripten ends a program that starts a thread.
#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
inline constexpr bool can_start_threads = false;
#else
inline constexpr bool can_start_threads = true;
#endif

/// Runs one job at a time; a task must not launch another. The caller is worker 0.
///
/// The caller waits only for workers that joined the job, so one that the system has not scheduled delays nothing.
ONNXLITE_LAZY
class ThreadCrew {
public:
    /// `threads` counts the caller. If the system refuses a thread, the others take over its share.
    ONNXLITE_COLD explicit ThreadCrew(int threads) : tasks_(can_start_threads ? threads : 1) {
        threads_.reserve(static_cast<size_t>(tasks_.workers() - 1));
        int worker = 1;
        while (worker < tasks_.workers() && start_thread(worker)) {
            ++worker;
        }
    }

    ~ThreadCrew() {
        stopping_ = true;
        state_ += one_job;
        wake_sleepers();
        for (std::thread& thread : threads_) {
            thread.join();
        }
    }

    ThreadCrew(const ThreadCrew&) = delete;
    ThreadCrew& operator=(const ThreadCrew&) = delete;

    int count() const { return tasks_.workers(); }

    void run(int64_t tasks, Workers::Task task, const void* closure) {
        tasks_.deal(tasks, task, closure);
        callers_processor_.store(current_processor(), std::memory_order_relaxed);
        state_ += one_job + open;
        wake_sleepers();

        tasks_.take(0);
        state_ -= open;
        while (!spin_until([this] { return (state_ & inside) == 0; })) {
            std::this_thread::yield();
        }
    }

private:
    // The state holds, from the top: the job's number, whether it can still be joined, and the workers inside it.
    static constexpr uint64_t one_job = uint64_t{1} << 32;
    static constexpr uint64_t open = uint64_t{1} << 31;
    static constexpr uint64_t inside = open - 1;

    // Long enough to bridge the single-threaded steps between two layers; waking a sleeper takes about 50 us.
    static constexpr std::chrono::microseconds spin_time{500};
    static constexpr int spins_per_yield = 256;

    bool start_thread(int worker) {
#if ONNXLITE_HAS_EXCEPTIONS
        try {
            threads_.emplace_back([this, worker] { serve(worker); });
        } catch (const std::exception&) {  // The system has no thread, or no memory for one.
            return false;
        }
#else
        threads_.emplace_back([this, worker] { serve(worker); });
#endif
        return true;
    }

    void serve(int worker) {
        uint64_t last_job = 0;
        ProcessorChange change;
        change.leave(callers_processor_.load(std::memory_order_relaxed));
        while (!stopping_) {
            wait_for_job_after(last_job);
            change.leave(callers_processor_.load(std::memory_order_relaxed));
            uint64_t state = state_;
            while ((state & open) != 0 && !state_.compare_exchange_weak(state, state + 1)) {
            }
            last_job = state / one_job;
            if ((state & open) != 0) {
                write_float_control(tasks_.float_control());
                tasks_.take(worker);
                --state_;
            }
        }
    }

    void wait_for_job_after(uint64_t last_job) {
        const auto has_job = [&] { return state_ / one_job != last_job; };
        const auto deadline = std::chrono::steady_clock::now() + spin_time;
        while (std::chrono::steady_clock::now() < deadline) {
            if (spin_until(has_job)) {
                return;
            }
            std::this_thread::yield();
        }
        const AvoidedProcessor avoided(callers_processor_.load(std::memory_order_relaxed));
        std::unique_lock lock(mutex_);
        ++sleepers_;
        wake_.wait(lock, has_job);
        --sleepers_;
    }

    void wake_sleepers() {
        if (sleepers_ > 0) {
            const std::scoped_lock lock(mutex_);
            wake_.notify_all();
        }
    }

    /// Gives up after a few microseconds.
    template <class Condition>
    static bool spin_until(const Condition& condition) {
        for (int spin = 0; spin < spins_per_yield; ++spin) {
            if (condition()) {
                return true;
            }
            relax_processor();
        }
        return false;
    }

    alignas(64) std::atomic<uint64_t> state_{0};
    std::atomic<int> callers_processor_{current_processor()};
    SharedTasks tasks_;
    std::atomic<int> sleepers_{0};
    std::atomic<bool> stopping_{false};
    std::vector<std::thread> threads_;
    std::mutex mutex_;
    std::condition_variable wake_;
};

/// A crew that survives `fork`. The child has none of its threads, and its lock may be held for ever, so the child can
/// neither use nor destroy it: it leaves that one alone, and starts another for its first job.
ONNXLITE_LAZY
class ThreadPool {
public:
    /// `threads` counts the caller.
    ONNXLITE_COLD explicit ThreadPool(int threads) : crew_(std::make_unique<Crew>(threads)), count_(crew_->count()) {}

    ~ThreadPool() { abandon_inherited_crew(); }

    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;

    Workers workers() {
        const auto launch = [](void* pool, int64_t tasks, Workers::Task task, const void* closure) {
            static_cast<ThreadPool*>(pool)->crew().run(tasks, task, closure);
        };
        return {count_, this, launch};
    }

private:
    using Crew = ThreadCrew<>;

    void abandon_inherited_crew() {
        if (home_.is_left()) {
            home_ = {};
            [[maybe_unused]] const Crew* const abandoned = crew_.release();
        }
    }

    Crew& crew() {
        abandon_inherited_crew();
        if (crew_ == nullptr) {
            crew_ = std::make_unique<Crew>(count_);
        }
        return *crew_;
    }

    std::unique_ptr<Crew> crew_;
    int count_;
    HomeProcess<> home_;
};

}  // namespace onnxlite::detail

#endif
