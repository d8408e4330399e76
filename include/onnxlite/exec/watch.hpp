// Ends a run that has been cancelled or has run out of time.
#pragma once

#include "onnxlite/exec/options.hpp"
#include "onnxlite/platform/clock.hpp"

namespace onnxlite::detail {

class Watch {
public:
    /// The options must outlive the run.
    bool start(const RunOptions& options, Error& error) {
        options_ = &options;
        is_on_ = options.cancel != nullptr || options.timeout_seconds.has_value() || options.should_stop;
        cause_.store(Cause::None, std::memory_order_relaxed);
        if (!options.timeout_seconds) {
            return true;
        }
        if (!ONNXLITE_HAS_OS) {
            return fail(error, ErrorCode::Unsupported, "there is no clock for a timeout: set `cancel` from a timer");
        }
        deadline_ = steady_seconds() + *options.timeout_seconds;
        return *options.timeout_seconds >= 0 || fail(error, ErrorCode::InvalidArgument, "the timeout is ",
                                                     *options.timeout_seconds, " seconds; expected 0 or more");
    }

    /// Any thread of the run may ask. A yes is final, even if the flag is cleared again: a step may have stopped short.
    bool is_over() const { return is_on_ && look(); }

    bool lets_run(Error& error) const { return !is_over() || explain(error); }

private:
    enum class Cause : uint8_t { None, Flag, Clock };

    ONNXLITE_NOINLINE bool look() const {
        if ((options_->cancel != nullptr && options_->cancel->load(std::memory_order_relaxed)) ||
            (options_->should_stop && options_->should_stop())) {
            cause_.store(Cause::Flag, std::memory_order_relaxed);
        } else if (options_->timeout_seconds && steady_seconds() >= deadline_) {
            cause_.store(Cause::Clock, std::memory_order_relaxed);
        }
        return cause_.load(std::memory_order_relaxed) != Cause::None;
    }

    ONNXLITE_COLD bool explain(Error& error) const {
        if (cause_.load(std::memory_order_relaxed) == Cause::Flag) {
            return fail(error, ErrorCode::Cancelled, "the run was cancelled");
        }
        return fail(error, ErrorCode::Cancelled, "the run passed its timeout of ",
                    options_->timeout_seconds.value_or(0), " s");
    }

    const RunOptions* options_ = nullptr;
    double deadline_ = 0;
    bool is_on_ = false;
    mutable std::atomic<Cause> cause_ = Cause::None;
};

}  // namespace onnxlite::detail
