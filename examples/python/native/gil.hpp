// Long work without the interpreter's lock, during which Ctrl-C and other signals still take effect.
#pragma once

#include <atomic>
#include <chrono>
#include <ctime>
#include <thread>

#include "bindings.hpp"

namespace python {

/// A signal handler has raised an exception, which is still set.
struct Interrupted {};

/// The only thread on which Python runs signal handlers.
inline std::atomic<unsigned long> main_thread = 0;

/// Gives up the lock for as long as it lives.
class WithoutGil {
public:
    WithoutGil() : has_signals_(PyThread_get_thread_ident() == main_thread), state_(PyEval_SaveThread()) {}
    ~WithoutGil() { lock(); }
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;

    /// Options that end a run when a signal handler raises an exception. Pass the result through `value_of`.
    ol::RunOptions run_options(const std::atomic<bool>* cancel = nullptr) {
        ol::RunOptions options{.cancel = cancel};
        if (has_signals_) {
            options.should_stop = [this] { return is_interrupted(); };
        }
        return options;
    }

    /// For the toolkit's reports of progress, which can only be ended by an exception.
    std::function<void(double, double)> progress() {
        return [this](double, double) {
            if (has_signals_ && is_interrupted()) {
                throw Interrupted();
            }
        };
    }

    template <class T>
    T value_of(ol::Result<T>&& result) const {
        if (is_interrupted_) {
            throw Interrupted();
        }
        return std::move(result).value();
    }

private:
    /// Another thread may keep the lock for 5 ms before it hands it over, so asking much more often would show.
    static constexpr int64_t milliseconds_between_looks = 100;

    /// It is read after every step, and the coarse clock costs a fifth of the exact one.
    static int64_t milliseconds() {
#ifdef CLOCK_MONOTONIC_COARSE
        timespec now{};
        clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
        return int64_t{now.tv_sec} * 1000 + now.tv_nsec / 1'000'000;
#else
        return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
#endif
    }

    /// Any of the run's threads may ask.
    bool is_interrupted() {
        if (milliseconds() >= next_look_ && PyThread_get_thread_ident() == main_thread && !is_interrupted_) {
            lock();
            is_interrupted_ = PyErr_CheckSignals() != 0;
            state_ = PyEval_SaveThread();
            next_look_ = milliseconds() + milliseconds_between_looks;
        }
        return is_interrupted_;
    }

    /// While the interpreter shuts down, Python before 3.14 ends a daemon thread here with pthread_exit. That unwinds
    /// the stack, which would abort the process, so the thread waits for the end instead, as in later versions.
    void lock() const {
        try {
            PyEval_RestoreThread(state_);
        } catch (...) {
            while (true) {
                std::this_thread::sleep_for(std::chrono::hours(1));
            }
        }
    }

    const bool has_signals_;
    PyThreadState* state_;
    std::atomic<int64_t> next_look_ = milliseconds() + milliseconds_between_looks;
    std::atomic<bool> is_interrupted_ = false;
};

/// Marks what one call at a time may use. Make and destroy it with the lock held.
class InUse {
public:
    InUse(bool& is_in_use, const char* what) : is_in_use_(is_in_use) {
        if (is_in_use) {
            throw ol::Error(ol::ErrorCode::InvalidArgument, "another call is using this ", what,
                            "; give each thread its own");
        }
        is_in_use = true;
    }

    ~InUse() { is_in_use_ = false; }
    InUse(const InUse&) = delete;
    InUse& operator=(const InUse&) = delete;

private:
    bool& is_in_use_;
};

}  // namespace python
